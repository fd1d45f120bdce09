import type { IncomingMessage } from 'node:http';
import { type Fields, fields, list, text, tryJson } from './protocols/fields.ts';

/** One event of a stream, as it was sent and as data. `[DONE]` and comments have no data. */
export interface StreamEvent {
  raw: string;
  data: Fields | undefined;
}

/** Whose doing a refusal is. `account` and `outage` are never the agent's. */
export type Cause = 'account' | 'context' | 'request' | 'outage';

const FULL_CONTEXT =
  /context[ _](length|window|size|limit)|prompt is too long|input is too long|too many (input )?tokens|input token count|request_too_large/i;
// Anthropic and Google answer 400 to an empty account or a bad key.
const BAD_ACCOUNT = /credit balance|usage limits|api[ _]key|billing|location is not supported/i;

export function causeOf(status: number, body: string): Cause {
  if (status === 413 || FULL_CONTEXT.test(body)) return 'context';
  if (status === 200) return /invalid_(request|prompt)/.test(body) ? 'request' : 'outage';
  return (status === 400 || status === 422) && !BAD_ACCOUNT.test(body) ? 'request' : 'account';
}

/** A failure that came with status 200, inside a stream or in place of an answer. */
export function errorIn(event: Fields | undefined): string | undefined {
  const error = event?.type === 'error' ? event : (event?.error ?? fields(event?.response).error);
  if (!error && event?.type !== 'response.failed') return undefined;
  return text(error) || JSON.stringify(error ?? 'the response failed');
}

export function isStream(response: IncomingMessage): boolean {
  return /^text\/event-stream/i.test(response.headers['content-type'] ?? '');
}

/** Splits server-sent events, however the bytes were cut. Joined again, their `raw` is the whole stream. */
export async function* readEvents(chunks: AsyncIterable<string>): AsyncGenerator<StreamEvent, void> {
  let pending = '';
  for await (const chunk of chunks) {
    const events = (pending + chunk).split(/(?<=\n\r?\n)/);
    pending = /\n\r?\n$/.test(events.at(-1) ?? '') ? '' : (events.pop() ?? '');
    yield* events.map(parseEvent);
  }
  if (pending) yield parseEvent(pending);
}

function parseEvent(raw: string): StreamEvent {
  const lines = raw.split('\n').filter((line) => line.startsWith('data:'));
  return { raw, data: list(tryJson(lines.map((line) => line.slice('data:'.length)).join('\n')))[0] };
}
