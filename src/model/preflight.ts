import { text as readAll } from 'node:stream/consumers';
import { InfrastructureError, InputError, messageOf } from '../instance/errors.ts';
import type { ModelSettings } from '../instance/trial.ts';
import { outOfQuota } from './answer.ts';
import type { Endpoint } from './endpoint.ts';
import { exchange, type Outcome } from './exchange.ts';
import { type Fields, fields, text, tryJson } from './protocols/fields.ts';
import { routeOf } from './protocols/routes.ts';
import { callProvider } from './upstream.ts';

/** A provider refuses at once. One that takes longer is working on an answer, or is down. */
const PATIENCE_MS = 15_000;
const GREETING = 'Reply with the word OK.';
const messages = [{ role: 'user', content: GREETING }];

const SHORTEST_CALLS: Record<Endpoint['protocol'], [path: string, body: Fields]> = {
  chat: ['/chat/completions', { messages }],
  responses: ['/responses', { input: messages, store: false }],
  messages: ['/messages', { messages, max_tokens: 1024 }],
  gemini: ['/models/any:generateContent', { contents: [{ role: 'user', parts: [{ text: GREETING }] }] }],
};

/**
 * Finds out whether the provider takes this key, model and settings, before anything is built. It rejects if not.
 * A provider that is down or busy may be back when it is needed, so that is only told to `onNotice`.
 */
export async function checkModel(
  given: Endpoint,
  settings: ModelSettings = {},
  onNotice?: (text: string) => void,
): Promise<void> {
  const endpoint = { ...given, retries: 0 };
  const model = `${endpoint.provider}/${endpoint.name}`;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const headers: Record<string, string> =
    endpoint.provider === 'anthropic' ? { 'anthropic-version': '2023-06-01' } : {};
  const hasSettings = Object.values(settings).some((value) => value !== undefined);
  if (!hasSettings && (await isListed(endpoint, headers, signal).catch(() => false))) return;

  // Many servers have no entry for a model, and a key may be barred from reading it, so only a call can tell.
  const call = async (protocol: Endpoint['protocol']): Promise<Outcome | undefined> => {
    const [path, body] = SHORTEST_CALLS[protocol];
    const [route, sink] = [routeOf(path, endpoint.name), { begin() {}, write() {} }];
    try {
      return route && (await exchange({ endpoint, settings, route, headers, body, sink }, { signal }));
    } catch (error) {
      onNotice?.(`${model} could not be checked. ${signal.aborted ? 'It was slow to answer.' : messageOf(error)}`);
      return undefined;
    }
  };
  const outcome = await call(endpoint.protocol);
  if (!outcome || 'reply' in outcome) return;
  // A server may have only one of OpenAI's protocols, and an agent may speak just that one.
  if (endpoint.provider === 'openai' && /^HTTP 40[45]/.test(outcome.problem)) {
    const other = endpoint.protocol === 'chat' ? 'responses' : 'chat';
    if ('reply' in ((await call(other)) ?? {})) {
      return onNotice?.(`${model} answers in one protocol only. Most agents need LOCKSTEP_OPENAI_PROTOCOL=${other}.`);
    }
  }
  if (outcome.cause === 'quota') throw new InfrastructureError(outOfQuota(outcome.problem), { lasting: true });
  if (outcome.cause === 'refusal' || outcome.cause === 'outage') return;
  const suspects = hasSettings ? 'its name, its settings, the key' : 'its name, the key';
  throw new InputError(`The provider refuses ${model}. Check ${suspects} and the address: ${outcome.problem}`);
}

/** Reading a model's entry costs nothing. */
function isListed(endpoint: Endpoint, headers: Record<string, string>, signal: AbortSignal): Promise<boolean> {
  const path = `/models/${encodeURI(endpoint.name.replace(/^models\//, ''))}`;
  return callProvider(
    endpoint,
    { method: 'GET', path, headers },
    async (response) => {
      const { id, name, shutdown_date: shutdown } = fields(tryJson(await readAll(response)));
      return response.statusCode === 200 && text(id ?? name) !== '' && !(Date.parse(text(shutdown)) <= Date.now());
    },
    { signal },
  );
}
