import type { IncomingMessage } from 'node:http';
import { type Fields, list, text, tryJson } from './protocols/fields.ts';

/** One event of a stream, as it was sent and as data. `[DONE]` and comments have no data. */
export interface StreamEvent {
  raw: string;
  data: Fields | undefined;
}

/** Why a call got no answer. `account`, `quota` and `outage` are never the agent's doing. */
export type Cause = 'account' | 'quota' | 'context' | 'refusal' | 'request' | 'outage';

const FULL_CONTEXT =
  /context[ _](length|window|size|limit)|prompt is too long|input is too long|too many (input )?tokens|input token count|request_too_large/i;
// Not "quota" or "billing" alone: Google says both of a limit that lifts within a minute.
const NO_QUOTA =
  /insufficient[ _](quota|credits|balance)|credit[ _]balance|(spend|usage)_limit|API usage limits|billing_(error|hard_limit|not_active)|"quotaId": ?"\w*PerDay/i;
const POLICY = /usage polic|content[ _](filter|policy|management policy)|(cyber|bio)_policy|(was|been) flagged/i;
// Google answers 400 to a bad key.
const BAD_ACCOUNT = /api[ _]key|billing|location is not supported/i;
const OUT_OF_QUOTA = "The account at the model's provider has no credit or quota left";

/** With status 200, `complaint` is the error alone, and none of what the model wrote. */
export function causeOf(status: number, complaint: string): Cause {
  // A router passes on the status of the provider behind it, whose "too many tokens" can be a rate limit.
  const inner = status === 200 ? Number(/"code": ?"?(\d{3})\b/.exec(complaint)?.[1]) : status;
  if (inner === 402 || NO_QUOTA.test(complaint)) return 'quota';
  if (inner >= 500 || inner === 429 || inner === 408) return 'outage';
  if (status === 413 || FULL_CONTEXT.test(complaint)) return 'context';
  if (status !== 401 && POLICY.test(complaint) && !/account|organization/i.test(complaint)) return 'refusal';
  if (status === 200) return /invalid_(request|prompt)/.test(complaint) ? 'request' : 'outage';
  return (status === 400 || status === 422) && !BAD_ACCOUNT.test(complaint) ? 'request' : 'account';
}

export function outOfQuota(problem: string): string {
  return `${OUT_OF_QUOTA}: ${problem}`;
}

/** By a trial's error, which is all that comes back from a worker. */
export function isOutOfQuota(error: string | null): boolean {
  return error?.includes(OUT_OF_QUOTA) ?? false;
}

/** How OpenRouter, DeepSeek, Z.ai, vLLM and Gemini end an answer that they could not finish, and Responses' statuses. */
const FAILED_ENDINGS = /^(error|insufficient_system_resource|network_error|abort|OTHER|failed|cancelled)$/;

/** A failure that came with status 200: in place of an answer, inside one, or inside a stream. */
export function errorIn(event: Fields | undefined): string | undefined {
  if (event?.type === 'error') return JSON.stringify(event);
  const holders = [event, event?.response, event?.choices, event?.candidates].flatMap(list);
  const error = holders.find((holder) => holder.error)?.error;
  if (error) return text(error) || JSON.stringify(error);
  const endings = holders.map((holder) => text(holder.finish_reason ?? holder.finishReason ?? holder.status));
  const ending = event?.type === 'response.failed' ? 'failed' : endings.find((each) => FAILED_ENDINGS.test(each));
  return ending && `the answer ended with "${ending}"`;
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
