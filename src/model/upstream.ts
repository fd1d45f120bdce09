import http, { type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, InfrastructureError, messageOf } from '../instance/errors.ts';
import { type Endpoint, redact } from './endpoint.ts';
import { agentThrough } from './proxy.ts';

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 120_000;
/** A model that reasons can be silent for longer than the five minutes that `fetch` allows. */
const SILENCE_MS = 20 * 60_000;

export interface UpstreamRequest {
  method: string;
  /** After the endpoint's address, with any query. */
  path: string;
  headers: Record<string, string>;
  body?: string;
}

/** The provider failed in a way that another try may cure. */
export class TransientFault extends Error {
  readonly waitMs: number | undefined;

  constructor(message: string, waitMs?: number) {
    super(message);
    this.waitMs = waitMs;
  }
}

export interface RetryOptions {
  signal?: AbortSignal | undefined;
  /** Told of each try that failed, and of how long it took, and of the wait before the next. */
  onRetry?: (problem: string, tookMs: number, waitMs: number) => void;
}

/**
 * Sends a request with the real key, and gives what `read` makes of the answer. A lost connection or a
 * TransientFault from `read` is tried again; when the retries run out, that is an InfrastructureError.
 */
export async function callProvider<T>(
  endpoint: Endpoint,
  request: UpstreamRequest,
  read: (response: IncomingMessage) => Promise<T>,
  { signal, onRetry }: RetryOptions,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    const started = Date.now();
    try {
      return await read(await send(endpoint, request, signal));
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof TransientFault) && !codeOf(error)) throw error;
      const problem = redact(error instanceof TransientFault ? error.message : connectionProblem(error), endpoint);
      if (tries > endpoint.retries) {
        throw new InfrastructureError(`The model's provider failed (tries: ${tries}): ${problem}`);
      }
      const asked = error instanceof TransientFault ? error.waitMs : undefined;
      const wait = Math.min(asked ?? FIRST_WAIT_MS * 2 ** (tries - 1) * (0.5 + Math.random() / 2), LONGEST_WAIT_MS);
      onRetry?.(problem, Date.now() - started, wait);
      await sleep(wait, undefined, { signal });
    }
  }
}

/** By its code alone, since the message names the address. */
export function connectionProblem(error: unknown): string {
  return `the connection failed (${codeOf(error) ?? messageOf(error)})`;
}

export function describeAnswer(status: number | undefined, body: string): string {
  return `HTTP ${status} ${body.replace(/\s+/g, ' ').slice(0, 500)}`.trim();
}

async function send(endpoint: Endpoint, request: UpstreamRequest, signal?: AbortSignal): Promise<IncomingMessage> {
  const url = new URL(endpoint.baseUrl + request.path);
  const headers = { ...request.headers, ...endpoint.credentials, 'accept-encoding': 'identity' };
  const agent = endpoint.proxy ? await agentThrough(endpoint.proxy, url) : undefined;
  return new Promise((resolve, reject) => {
    const options = { method: request.method, headers, agent, signal, timeout: SILENCE_MS };
    const outgoing = (url.protocol === 'https:' ? https : http).request(url, options, resolve);
    outgoing.on('timeout', () => outgoing.destroy(new TransientFault('it sent nothing for 20 minutes')));
    outgoing.on('error', reject).end(request.body);
  });
}

/** In milliseconds: by the headers, or by the RetryInfo that Google puts in the body. */
export function askedWait(headers: IncomingHttpHeaders, body: string): number | undefined {
  const after = headers['retry-after'] ?? '';
  return [
    Number(headers['retry-after-ms']),
    after ? Number(after) * 1000 : NaN,
    Date.parse(after) - Date.now(),
    // It is cut to whole seconds, so "0s" would have us ask again too soon.
    (Number(/"retryDelay": ?"([\d.]+)s"/.exec(body)?.[1]) || NaN) * 1000,
  ].find((wait) => wait >= 0);
}
