import type Docker from 'dockerode';
import { codeOf, InfrastructureError, LockstepError, messageOf } from '../../instance/errors.ts';
import { EXPIRED, within } from '../deadline.ts';

const PING_SECONDS = 10;
const CALL_SECONDS = 300;

/** On every container, network and volume: which process made it. */
export const OWNER_LABEL = 'dev.lockstep.owner';
export const IMAGE_LABEL = 'dev.lockstep.image';

export class EngineError extends InfrastructureError {
  /** The HTTP status, if the engine answered at all. */
  readonly status: number | undefined;

  constructor(action: string, cause: unknown) {
    super(
      `Docker could not ${action}: ${messageOf(cause)
        .replace(/^\(HTTP code \d+\) [^-]*- /, '')
        .trim()}`,
    );
    this.status = cause instanceof Error && 'statusCode' in cause ? Number(cause.statusCode) : undefined;
  }
}

/** Every call to the engine goes through here, so that each has a deadline and fails as infrastructure. */
export async function call<T>(action: string, request: Promise<T>, seconds: number = CALL_SECONDS): Promise<T> {
  try {
    const result = await within(seconds, request);
    if (result === EXPIRED) throw new Error(`no answer in ${seconds} s`);
    return result;
  } catch (error) {
    throw error instanceof LockstepError ? error : new EngineError(action, error);
  }
}

/** As `call`, giving undefined when the engine answers with one of these statuses. */
export async function callUnless<T>(statuses: number[], action: string, request: Promise<T>): Promise<T | undefined> {
  try {
    return await call(action, request);
  } catch (error) {
    if (error instanceof EngineError && statuses.includes(error.status ?? 0)) return undefined;
    throw error;
  }
}

export async function connect(): Promise<Docker> {
  const { default: Client } = await import('dockerode');
  try {
    const docker = new Client();
    if ((await within(PING_SECONDS, docker.ping())) === EXPIRED) throw new Error('it did not answer');
    return docker;
  } catch (error) {
    const address = process.env.DOCKER_HOST || 'the default socket';
    const remedy = codeOf(error) === 'EACCES' ? 'Get access to its socket, as the group docker has' : 'Start one';
    throw new InfrastructureError(
      `no Docker engine answers at ${address} (${messageOf(error)}). ${remedy}, set DOCKER_HOST, or use --sandbox local.`,
      { lasting: true },
    );
  }
}

/** Forced, and with its anonymous volumes. A removal that is already under way is waited for. */
export async function removeContainer(container: Docker.Container): Promise<void> {
  const removed = await callUnless([404, 409], 'remove a container', container.remove({ force: true, v: true }));
  if (removed === undefined) await callUnless([404], 'remove a container', container.wait({ condition: 'removed' }));
}

export async function createContainer(
  docker: Docker,
  options: Docker.ContainerCreateOptions,
): Promise<Docker.Container> {
  const { name, ...body } = options;
  // Without this split, dockerode copies every option, variables included, into the URL.
  const split = { _query: { name }, _body: body } as Docker.ContainerCreateOptions;
  return call('create a container', docker.createContainer(split));
}
