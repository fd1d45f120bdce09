import { setTimeout } from 'node:timers/promises';
import { Octokit } from '@octokit/rest';
import { z } from 'zod';
import { InfrastructureError, InputError, messageOf } from '../../instance/errors.ts';
import { describeIssue } from '../../store/input.ts';
import { packageVersion } from '../../store/package.ts';
import type { GitHubHost } from './host.ts';

const REQUEST_MS = 90_000;
const MAX_FAULTS = 4;
const MAX_WAITS = 8;
const MAX_WAIT_SECONDS = 3700;

const bodySchema = z.object({
  data: z.unknown().optional(),
  message: z.string().optional(),
  errors: z
    .array(z.object({ type: z.string().optional(), message: z.string().default(''), path: z.unknown().optional() }))
    .default([]),
});

interface Reply {
  /** 0 if none came. */
  status: number;
  headers: Record<string, string | number | undefined>;
  body: z.output<typeof bodySchema>;
  message: string;
}

/** GitHub gave up on a query, or on something in it. One that asks for less may work. */
export class UnansweredError extends InfrastructureError {}

export interface ClientOptions {
  warn(message: string): void;
  signal?: AbortSignal | undefined;
  sleep?: ((seconds: number) => Promise<void>) | undefined;
}

/**
 * Asks one query at a time, as GitHub advises. It waits out limits itself: Octokit's throttling plugin overlooks
 * them on Enterprise Server, and ignores `retry-after` on a plain 429.
 */
export class GitHubClient {
  readonly host: GitHubHost;
  requests = 0;
  /** Issues and pull requests that GitHub could not give in this run, as `owner/repo#12`. */
  readonly unreadable = new Set<string>();
  private readonly options: ClientOptions;
  private readonly octokit: Octokit;
  private readonly endpoints: string[];

  constructor(host: GitHubHost, options: ClientOptions) {
    if (!host.token && host.endpoints.length === 1) {
      throw new InputError(
        `${host.name} answers only with a token. Set GITHUB_TOKEN, or work from clones, which need none.`,
      );
    }
    this.host = host;
    this.options = options;
    this.endpoints = [...host.endpoints];
    const quiet = (): void => {};
    const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
    this.octokit = new Octokit({ auth: host.token, userAgent: `lockstep/${packageVersion()}`, log });
  }

  /** What does not exist, or may not be seen, is null in the answer. */
  async query<T>(query: string, variables: Record<string, unknown>, schema: z.ZodType<T>): Promise<T> {
    let [faults, waits] = [0, 0];
    for (;;) {
      const reply = await this.post(query, variables);
      const limit = secondsToWait(reply, waits);
      if (limit !== undefined) {
        if (++waits > MAX_WAITS) throw new InfrastructureError(`${this.host.name} keeps to its rate limit. ${RESUME}`);
        this.options.warn(`${this.host.name} limits the rate of requests: waiting ${limit} s.`);
        await this.sleep(limit);
      } else if (reply.status === 404 && this.endpoints.length > 1) this.endpoints.shift();
      else if (isAnswer(reply)) return this.read(reply, schema);
      else {
        this.throwIfFinal(reply, ++faults);
        await this.sleep(2 ** (faults - 1));
      }
    }
  }

  /** Goes on without one issue or pull request. It rejects if GitHub answers nothing else either. */
  async passOver(key: string, error: UnansweredError): Promise<void> {
    await this.query('query { __typename }', {}, z.unknown());
    this.unreadable.add(key);
    this.options.warn(
      `${key} is passed over, and will be asked for next time: ${error.message.replace(RESUME, '').trim()}`,
    );
  }

  private throwIfFinal(reply: Reply, faults: number): void {
    const { name, token, tokenVariable } = this.host;
    const { status, body, message } = reply;
    if (status === 401 || status === 403 || body.errors.some(({ type }) => type === 'INSUFFICIENT_SCOPES')) {
      if (!token) throw new InputError(`${name} answers only with a token. Set ${tokenVariable}.`);
      throw new InputError(
        `${name} refused the token in ${tokenVariable} (${message}). Set it to one that can read the repositories.`,
      );
    }
    if (status === 404) throw new InputError(`${name} has no GitHub API. Check --host.`);
    const isHeavy =
      /something went wrong|timeout|timed out|resource limits|exceeds/i.test(message) ||
      status === 502 ||
      status === 504;
    if (isHeavy && faults > 1) throw new UnansweredError(`${name} gave up on a query (${message}). ${RESUME}`);
    const isOfPart = status === 500 || (status === 200 && Boolean(body.data)) || body.errors.some(({ path }) => path);
    if (isOfPart && faults > 2) throw new UnansweredError(`${name} could not answer a query (${message}). ${RESUME}`);
    const isRefusal =
      !isHeavy && !isOfPart && status > 0 && status < 500 && !body.data && (status !== 200 || body.errors.length > 0);
    if (isRefusal) throw new InfrastructureError(`${name} refused a query: ${message}`);
    if (faults > MAX_FAULTS) throw new InfrastructureError(`${name} could not be asked (${message}). ${RESUME}`);
  }

  private read<T>({ body }: Reply, schema: z.ZodType<T>): T {
    const result = schema.safeParse(body.data);
    if (result.success) return result.data;
    throw new UnansweredError(
      `${this.host.name} gave an answer of another shape: ${result.error.issues.slice(0, 3).map(describeIssue).join('; ')}`,
    );
  }

  private sleep(seconds: number): Promise<void> {
    return this.options.sleep?.(seconds) ?? setTimeout(seconds * 1000, undefined, { signal: this.options.signal });
  }

  private async post(query: string, variables: Record<string, unknown>): Promise<Reply> {
    this.requests++;
    const { signal } = this.options;
    const deadline = AbortSignal.any([AbortSignal.timeout(REQUEST_MS), ...(signal ? [signal] : [])]);
    try {
      const url = this.endpoints[0] as string;
      return replyOf(
        await this.octokit.request({ method: 'POST', url, data: { query, variables }, request: { signal: deadline } }),
      );
    } catch (error) {
      signal?.throwIfAborted();
      const { response } = error as { response?: Parameters<typeof replyOf>[0] };
      return response ? replyOf(response) : { status: 0, headers: {}, body: { errors: [] }, message: messageOf(error) };
    }
  }
}

const RESUME = 'Run the command again to go on from here.';

function replyOf({ status, headers, data }: Pick<Reply, 'status' | 'headers'> & { data: unknown }): Reply {
  const body = bodySchema.safeParse(data).data ?? { errors: [] };
  const said = body.errors.find((error) => !isAbsence(error))?.message ?? body.message;
  return {
    status,
    headers,
    body,
    message: (said ?? (status === 200 ? 'the answer held no data' : `status ${status}`)).slice(0, 300),
  };
}

function isAbsence({ type }: { type?: string | undefined }): boolean {
  return type === 'NOT_FOUND' || type === 'FORBIDDEN';
}

/** Data that comes with any other error has holes, and must not be cached. */
function isAnswer({ status, body }: Reply): boolean {
  return status === 200 && Boolean(body.data) && body.errors.every(isAbsence);
}

function secondsToWait(reply: Reply, waitsSoFar: number): number | undefined {
  const { status, headers, body, message } = reply;
  if (isAnswer(reply)) return undefined;
  const isSpent = String(headers['x-ratelimit-remaining']) === '0';
  const retryAfter = Number(headers['retry-after']);
  const isNamed =
    body.errors.some(({ type }) => type?.startsWith('RATE_LIMIT')) || /rate limit|abuse detection/i.test(message);
  if (!(isNamed || status === 429 || (status === 403 && (isSpent || retryAfter >= 0)))) return undefined;
  // By the server's clock, since ours may be off.
  const now = (Date.parse(String(headers.date)) || Date.now()) / 1000;
  const untilReset = isSpent ? Number(headers['x-ratelimit-reset']) - now + 1 : Number.NaN;
  const seconds = [retryAfter, untilReset].find((each) => !Number.isNaN(each)) ?? 60 * 2 ** waitsSoFar;
  return Math.min(Math.max(Math.ceil(seconds), 1), MAX_WAIT_SECONDS);
}
