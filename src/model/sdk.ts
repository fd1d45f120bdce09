import type { generateText, LanguageModel, LanguageModelMiddleware } from 'ai';
import type { ModelHandle } from './endpoint.ts';
import type { AnswerSink } from './sink.ts';

/** A request of the SDK. Its path follows the API's version, as in `/chat/completions`. */
interface SdkRequest {
  path: string;
  headers: Record<string, string>;
  body: string;
}

export type Transport = (request: SdkRequest) => Promise<Response>;

/** Never contacted: the transport decides where a request goes, and adds the key. */
const NOWHERE = 'http://model.invalid';

/** Anthropic demands a limit. The SDK asks for a Claude model's own, but for only 4,096 of any other. */
const UNKNOWN_MODEL_LIMIT = 16_000;

/** Unless it is told otherwise, Responses makes a tool strict, and its optional arguments required. */
const LOOSE_TOOLS: LanguageModelMiddleware = {
  specificationVersion: 'v3',
  transformParams: async ({ params }) => ({
    ...params,
    tools: params.tools?.map((tool) => ({ ...tool, strict: false })),
  }),
};

type CallOptions = Pick<
  Parameters<typeof generateText>[0],
  'model' | 'maxRetries' | 'maxOutputTokens' | 'providerOptions'
>;

/** What every call of the `ai` SDK to this model is given. Retrying is the transport's job. */
export async function callOptions(model: ModelHandle, transport: Transport): Promise<CallOptions> {
  const needsLimit = model.protocol === 'messages' && !model.name.includes('claude-');
  return {
    model: await languageModel(model, transport),
    maxRetries: 0,
    ...(needsLimit && { maxOutputTokens: UNKNOWN_MODEL_LIMIT }),
    // Nothing is kept at the provider, so its reasoning comes back encrypted, and goes in the next request.
    ...(model.protocol === 'responses' && {
      providerOptions: { openai: { store: false, include: ['reasoning.encrypted_content'] } },
    }),
  };
}

/** It loads only the one protocol's package. */
async function languageModel({ protocol, name }: ModelHandle, transport: Transport): Promise<LanguageModel> {
  // The SDK prints its warnings to standard output, which belongs to --json.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  const fetch: typeof globalThis.fetch = (url, init) => {
    const headers = new Headers(init?.headers);
    for (const name of ['authorization', 'x-api-key', 'x-goog-api-key']) headers.delete(name);
    const path = String(url).slice(NOWHERE.length);
    return transport({ path, headers: Object.fromEntries(headers), body: String(init?.body) });
  };
  const settings = { baseURL: NOWHERE, apiKey: 'unused', fetch };
  if (protocol === 'messages') return (await import('@ai-sdk/anthropic')).createAnthropic(settings)(name);
  if (protocol === 'gemini') return (await import('@ai-sdk/google')).createGoogleGenerativeAI(settings)(name);
  if (protocol === 'responses') {
    const model = (await import('@ai-sdk/openai')).createOpenAI(settings).responses(name);
    return (await import('ai')).wrapLanguageModel({ model, middleware: LOOSE_TOOLS });
  }
  return (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({ name: 'openai', ...settings })(name);
}

/** A transport over something that answers into a sink. The SDK is given the whole answer at once. */
export function buffered(call: (request: SdkRequest, sink: AnswerSink) => Promise<unknown>): Transport {
  return async (request) => {
    const answer = { status: 502, body: '' };
    await call(request, {
      begin: (status) => Object.assign(answer, { status }),
      write: (body) => Object.assign(answer, { body: answer.body + body }),
    });
    return new Response(answer.body, { status: answer.status, headers: { 'content-type': 'application/json' } });
  };
}
