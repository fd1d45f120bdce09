import path from 'node:path';
import type { OpenTurn } from '../attempt/outside/protocol.ts';
import { InputError } from '../instance/errors.ts';
import type { Executor } from '../jobs/executor.ts';
import { LocalExecutor, type LocalExecutorOptions } from '../jobs/local-executor.ts';
import type { ClusterSettings } from '../jobs/remote/sdk.ts';
import { defaultCacheDir } from '../store/cache.ts';
import { openSharedStore, type SharedStore } from '../store/shared-store.ts';
import type { AgentOptions, BaseOptions, ClusterOptions, Options } from './options.ts';

type Extra = Pick<LocalExecutorOptions, 'scripted'> & Pick<AgentOptions, 'onTurn'>;

export function cacheOf({ cacheDir }: BaseOptions): string {
  return cacheDir === undefined ? defaultCacheDir() : path.resolve(cacheDir);
}

/** The executor that the options ask for: this machine, or a cluster. */
export async function executorFor(options: Options & ClusterOptions, extra: Extra = {}): Promise<Executor> {
  if (!options.temporal) return localExecutorFor(options, extra);
  if (Object.keys(options.secrets ?? {}).length > 0)
    throw new InputError('secrets stay on the workers: give --secret to `lockstep worker`');
  const { store, ...cluster } = await clusterOf(options, options.temporal);
  const { RemoteExecutor } = await import('../jobs/remote/remote-executor.ts');
  return RemoteExecutor.connect(store, { ...settingsOf(options), ...cluster });
}

export function localExecutorFor(options: Options, { scripted, onTurn }: Extra = {}): LocalExecutor {
  const announce = (turn: OpenTurn): void => {
    const { id, instance, repo, state } = turn;
    const where = repo ? `${instance} (${repo})` : instance;
    onTurn?.(turn);
    if (state === 'waiting')
      options.onNotice?.(`${where}: a turn is waiting. In another terminal: lockstep turn prompt --turn ${id}`);
  };
  return new LocalExecutor({ ...settingsOf(options), scripted, onTurn: announce });
}

export function settingsOf(
  options: Options,
): LocalExecutorOptions & Required<Pick<Options, 'sandbox' | 'signal' | 'cacheDir'>> {
  const { sandbox = 'auto', signal = new AbortController().signal, onProgress } = options;
  const { concurrency, fresh, image, allowUnisolated, secrets, onNotice } = options;
  return {
    sandbox,
    concurrency,
    fresh,
    image,
    allowUnisolated,
    secrets,
    signal,
    cacheDir: cacheOf(options),
    onNotice,
    onStep: ({ id }, step) => onProgress?.(`${id}: ${step}`),
  };
}

export async function clusterOf(
  options: BaseOptions & ClusterOptions,
  temporal: string,
): Promise<ClusterSettings & { store: SharedStore }> {
  const address = options.store || process.env.LOCKSTEP_STORE || path.join(cacheOf(options), 'shared');
  return { temporal, queue: options.queue ?? 'lockstep', store: await openSharedStore(address) };
}
