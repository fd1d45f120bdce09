import { text as readAll } from 'node:stream/consumers';
import type { ModelMessage } from 'ai';
import { z } from 'zod';
import { InfrastructureError, LockstepError, messageOf } from '../instance/errors.ts';
import type { Usage } from '../instance/trial.ts';
import { describeIssue } from '../store/input.ts';
import { type Endpoint, endpointOf, redact, redactKey } from './endpoint.ts';
import { languageModel, outputLimit, type Transport } from './sdk.ts';
import { callProvider, describeAnswer } from './upstream.ts';

const JSON_TRIES = 3;

export interface Question {
  system?: string;
  prompt: string;
  signal?: AbortSignal;
}

export interface Answer<T> {
  value: T;
  /** Of every try. Null when the provider reported none. */
  usage: Usage | null;
}

/** A provider that fails, or refuses the request, rejects with an InfrastructureError. */
export interface ModelClient {
  /** `PROVIDER/NAME`. */
  readonly model: string;
  text(question: Question): Promise<Answer<string>>;
  /** Shows the model the schema, and then what is wrong with its answer. Rejects with a MalformedAnswerError. */
  json<T>(question: Question, schema: z.ZodType<T>): Promise<Answer<T>>;
}

/** The model answered, but never in the form that was asked for. */
export class MalformedAnswerError extends InfrastructureError {
  readonly usage: Usage | null;

  constructor(message: string, usage: Usage | null) {
    super(message);
    this.usage = usage;
  }
}

/** Asks a model from the host. A bad name or a missing key is an InputError at once; nothing is sent yet. */
export function modelClient(model: string, env: NodeJS.ProcessEnv = process.env): ModelClient {
  const endpoint = endpointOf(model, env);
  return {
    model,
    text: (question) => ask(endpoint, question, [{ role: 'user', content: question.prompt }]),
    json: (question, schema) => askForJson(endpoint, question, schema),
  };
}

/** Unknown stays unknown. */
export function addUsage(a: Usage | null, b: Usage | null): Usage | null {
  if (!a || !b) return null;
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    cachedTokens: a.cachedTokens + b.cachedTokens,
    outputTokens: a.outputTokens + b.outputTokens,
  };
}

export const NO_USAGE: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };

async function askForJson<T>(endpoint: Endpoint, question: Question, schema: z.ZodType<T>): Promise<Answer<T>> {
  // In the prompt, since many compatible servers refuse or ignore `response_format`.
  const shape = JSON.stringify(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));
  const content = `${question.prompt}\n\nAnswer with one JSON value and nothing else. It must fit this JSON Schema:\n${shape}`;
  const messages: ModelMessage[] = [{ role: 'user', content }];
  let usage: Usage | null = NO_USAGE;
  for (let tries = 1; ; tries++) {
    const answer = await ask(endpoint, question, messages);
    usage = addUsage(usage, answer.usage);
    const results = jsonValuesIn(answer.value).map((value) => schema.safeParse(value));
    const result = results.find(({ success }) => success) ?? results[0];
    if (result?.success) return { value: result.data, usage };
    const problem = result?.error.issues.slice(0, 5).map(describeIssue).join('; ') ?? 'it is not JSON';
    if (tries === JSON_TRIES) {
      throw new MalformedAnswerError(`${endpoint.name} gave no usable answer in ${tries} tries: ${problem}`, usage);
    }
    messages.push(
      { role: 'assistant', content: answer.value || '(nothing)' },
      { role: 'user', content: `That answer cannot be used: ${problem}. Answer again, with the JSON alone.` },
    );
  }
}

/** Models wrap JSON in a fence, in prose, or after their thinking. */
function jsonValuesIn(answer: string): unknown[] {
  const text = answer.replace(/^\s*<think>.*?<\/think>/s, '');
  const between = (open: string, close: string): string => text.slice(text.indexOf(open), text.lastIndexOf(close) + 1);
  const fenced = /```(?:json)?\n(.*)\n\s*```/s.exec(text)?.[1] ?? '';
  return [text, fenced, between('{', '}'), between('[', ']')].flatMap((candidate) => {
    try {
      return [JSON.parse(candidate)];
    } catch {
      return [];
    }
  });
}

async function ask(
  endpoint: Endpoint,
  { system, signal }: Question,
  messages: ModelMessage[],
): Promise<Answer<string>> {
  const { generateText } = await import('ai');
  const model = await languageModel(endpoint, directTransport(endpoint, signal));
  try {
    const { text, usage } = await generateText({ model, system, messages, maxRetries: 0, ...outputLimit(endpoint) });
    const { inputTokens, outputTokens = 0 } = usage;
    const cachedTokens = usage.inputTokenDetails.cacheReadTokens ?? 0;
    return { value: text, usage: inputTokens === undefined ? null : { inputTokens, cachedTokens, outputTokens } };
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof LockstepError) throw error;
    throw new InfrastructureError(`The model's answer could not be read: ${redact(messageOf(error), endpoint)}`);
  }
}

function directTransport(endpoint: Endpoint, signal: AbortSignal | undefined): Transport {
  return async (request) => {
    const { status, body } = await callProvider(
      endpoint,
      { method: 'POST', ...request },
      async (response) => ({ status: response.statusCode, body: redactKey(await readAll(response), endpoint) }),
      { signal },
    );
    if (status === 200) return new Response(body, { headers: { 'content-type': 'application/json' } });
    throw new InfrastructureError(
      `The model's provider refused the request: ${describeAnswer(status, redact(body, endpoint))}`,
    );
  };
}
