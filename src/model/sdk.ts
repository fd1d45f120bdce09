import type { LanguageModel } from 'ai';
import type { ModelId } from './endpoint.ts';

/** A request of the SDK. Its path follows the API's version, as in `/chat/completions`. */
export type Transport = (request: { path: string; headers: Record<string, string>; body: string }) => Promise<Response>;

/** Never contacted: the transport decides where a request goes, and adds the key. */
const NOWHERE = 'http://model.invalid';

/** The `ai` SDK's handle on a model. It loads only the one provider's package. */
export async function languageModel({ provider, name }: ModelId, transport: Transport): Promise<LanguageModel> {
  // The SDK prints its warnings to standard output, which belongs to --json.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  const fetch: typeof globalThis.fetch = (url, init) => {
    const headers = new Headers(init?.headers);
    for (const name of ['authorization', 'x-api-key', 'x-goog-api-key']) headers.delete(name);
    const path = String(url).slice(NOWHERE.length);
    return transport({ path, headers: Object.fromEntries(headers), body: String(init?.body) });
  };
  const settings = { baseURL: NOWHERE, apiKey: 'unused', fetch };
  if (provider === 'anthropic') return (await import('@ai-sdk/anthropic')).createAnthropic(settings)(name);
  if (provider === 'google') return (await import('@ai-sdk/google')).createGoogleGenerativeAI(settings)(name);
  return (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({ name: 'openai', ...settings })(name);
}

/** Anthropic demands a limit, and the SDK's is 4,096 for a name that it does not know. The others have their own. */
export function outputLimit({ provider }: ModelId): { maxOutputTokens?: number } {
  return provider === 'anthropic' ? { maxOutputTokens: 16_000 } : {};
}
