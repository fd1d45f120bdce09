import type { ModelMessage } from 'ai';
import { z } from 'zod';
import { InfrastructureError, LockstepError, messageOf } from '../instance/errors.ts';
import type { Usage } from '../instance/trial.ts';
import { describeIssue } from '../store/input.ts';
import type { Allowance } from './allowance.ts';
import { outOfQuota } from './answer.ts';
import { type Endpoint, endpointOf, redact, redactKey } from './endpoint.ts';
import { exchange, type Outcome } from './exchange.ts';
import { checkModel } from './preflight.ts';
import type { Tariff } from './prices.ts';
import { fields, tryJson } from './protocols/fields.ts';
import type { Reply } from './protocols/protocol.ts';
import { routeOf } from './protocols/routes.ts';
import { buffered, callOptions } from './sdk.ts';

const JSON_TRIES = 3;
const SHORT = { refused: 'it refused', 'cut-off': 'it was cut off at the output limit' };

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

/** What a model's calls are paid from, and at which price. */
export interface Account {
  allowance: Allowance;
  tariff: Tariff;
}

interface Asker {
  endpoint: Endpoint;
  account: Account | undefined;
}

/** Asks a model from the host. A bad name or a missing key is an InputError at once; nothing is sent yet. */
export function modelClient(model: string, env: NodeJS.ProcessEnv = process.env, account?: Account): ModelClient {
  const asker = { endpoint: endpointOf(model, env), account };
  return {
    model,
    text: (question) => askForText(asker, question),
    json: (question, schema) => askForJson(asker, question, schema),
  };
}

/** A client for a model that its provider has been asked about, so that a wrong name or key fails before any work. */
export async function checkedClient(model: string): Promise<ModelClient> {
  await checkModel(endpointOf(model));
  return modelClient(model);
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

async function askForText(asker: Asker, question: Question): Promise<Answer<string>> {
  const { value, usage, shortfall } = await ask(asker, question, [{ role: 'user', content: question.prompt }]);
  if (shortfall)
    throw new MalformedAnswerError(`${asker.endpoint.name} gave no usable answer: ${SHORT[shortfall]}`, usage);
  return { value, usage };
}

async function askForJson<T>(asker: Asker, question: Question, schema: z.ZodType<T>): Promise<Answer<T>> {
  // In the prompt, since many compatible servers refuse or ignore `response_format`.
  const shape = JSON.stringify(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));
  const content = `${question.prompt}\n\nAnswer with one JSON value and nothing else. It must fit this JSON Schema:\n${shape}`;
  const messages: ModelMessage[] = [{ role: 'user', content }];
  let usage: Usage | null = NO_USAGE;
  for (let tries = 1; ; tries++) {
    const answer = await ask(asker, question, messages);
    usage = addUsage(usage, answer.usage);
    // Part of an answer can be JSON of the right shape.
    const results = jsonValuesIn(answer.shortfall ? '' : answer.value).map((value) => schema.safeParse(value));
    const result = results.find(({ success }) => success) ?? results[0];
    if (result?.success) return { value: result.data, usage };
    const issues = result?.error.issues.slice(0, 5).map(describeIssue).join('; ');
    const problem = issues ?? (answer.shortfall ? SHORT[answer.shortfall] : 'it is not JSON');
    if (tries === JSON_TRIES) {
      throw new MalformedAnswerError(
        `${asker.endpoint.name} gave no usable answer in ${tries} tries: ${problem}`,
        usage,
      );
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
  { endpoint, account }: Asker,
  { system, signal }: Question,
  messages: ModelMessage[],
): Promise<Answer<string> & Pick<Reply, 'shortfall'>> {
  account?.allowance.check();
  const outcomes: Outcome[] = [];
  const transport = buffered(async ({ path, headers, body }, sink) => {
    const route = routeOf(path, endpoint.name);
    if (route)
      outcomes.push(await exchange({ endpoint, route, headers, body: fields(tryJson(body)), sink }, { signal }));
  });
  const { generateText } = await import('ai');
  // The SDK only writes the request: the answer is read as the gateway reads it.
  const error = await generateText({ ...(await callOptions(endpoint, transport)), system, messages }).catch(
    (error: unknown) => error,
  );
  signal?.throwIfAborted();
  const [outcome] = outcomes;
  if (!outcome)
    throw error instanceof LockstepError ? error : new InfrastructureError(redact(messageOf(error), endpoint));
  if (!('reply' in outcome)) {
    if (outcome.cause === 'quota') throw new InfrastructureError(outOfQuota(outcome.problem), { lasting: true });
    throw new InfrastructureError(`The model's provider refused the request: ${outcome.problem}`);
  }
  const { text, tokens, shortfall } = outcome.reply;
  account?.allowance.spend(tokens && account.tariff(tokens));
  return { value: redactKey(text, endpoint), usage: addUsage(NO_USAGE, tokens), shortfall };
}
