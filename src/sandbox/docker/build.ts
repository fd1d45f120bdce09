import type { Readable } from 'node:stream';
import type Docker from 'dockerode';
import { z } from 'zod';
import { InfrastructureError, InputError, MAKE_ROOM } from '../../instance/errors.ts';
import { CappedLog } from '../capped-log.ts';
import { EXPIRED, within } from '../deadline.ts';
import { call, EngineError, isPodman } from './engine.ts';

/** dockerode hands on the output of BuildKit's steps without decoding it. Its own lines all have spaces. */
const UNDECODED = /^[A-Za-z0-9+/]+=*\n$/;

const eventSchema = z.object({
  stream: z.string().optional(),
  error: z.string().optional(),
});

export interface BuildRequest {
  context: Readable;
  options: Docker.ImageBuildOptions;
  buildKit: boolean;
  seconds: number;
  signal: AbortSignal;
}

export interface BuildOutcome {
  problem?: string | undefined;
  timedOut: boolean;
  log: string;
  /** The image after each step of the classic builder, which leaves them without a name. */
  steps: string[];
}

function contextFailure(error: Error): Error {
  return error instanceof InputError
    ? error
    : new InfrastructureError(`a build context could not be read: ${error.message}`);
}

/** A Dockerfile that fails is a result. Only a failure of the engine, or of reading the context, rejects. */
export async function runBuild(docker: Docker, request: BuildRequest): Promise<BuildOutcome> {
  const { context, options, seconds, signal } = request;
  // Podman has a builder of its own, which reads what BuildKit does.
  const buildKit = request.buildKit && !(await isPodman(docker));
  const [log, steps, stop] = [new CappedLog(), new Set<string>(), new AbortController()];
  let problem: string | undefined;
  const onEvent = (event: unknown): void => {
    const { stream = '', error } = eventSchema.parse(event);
    log.add(Buffer.from(stream, buildKit && UNDECODED.test(stream) ? 'base64' : 'utf8'));
    problem ??= error;
    const step = /^ ---> ([0-9a-f]{12})\n$/.exec(stream)?.[1];
    if (step) steps.add(step);
  };
  const building = new Promise<void>((resolve, reject) => {
    context.on('error', (error: Error) => reject(contextFailure(error)));
    const query = {
      ...Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)),
      forcerm: true,
    };
    const starting = buildKit
      ? import('./buildkit.ts').then(({ startBuildKit }) => startBuildKit(docker, context, query, stop.signal))
      : docker.buildImage(context, { ...query, abortSignal: stop.signal });
    call('build an image', starting, seconds + 1).then((events) => {
      // It reads BuildKit's events too, and is missing from dockerode's types.
      (docker as Docker & Pick<Docker['modem'], 'followProgress'>).followProgress(
        events,
        (error) => (error ? reject(new EngineError('build an image', error)) : resolve()),
        onEvent,
      );
    }, reject);
  }).catch((error: unknown) => {
    if (!(error instanceof EngineError && error.status)) throw error;
    problem = error.message;
  });
  building.catch(() => {});
  const outcome = await within(seconds, building, signal).finally(() => {
    stop.abort();
    context.destroy();
  });
  signal.throwIfAborted();
  if (outcome === EXPIRED) problem = `it was stopped after ${seconds} s`;
  if (problem && /no space left on device/i.test(`${problem}${log}`)) {
    throw new InfrastructureError(`the disk filled up while an image was built. ${MAKE_ROOM}`);
  }
  return { problem, timedOut: outcome === EXPIRED, log: log.toString(), steps: buildKit ? [] : [...steps] };
}
