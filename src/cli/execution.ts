import path from 'node:path';
import type { OpenTurn } from '../attempt/outside/protocol.ts';
import { InputError } from '../instance/errors.ts';
import type { Executor } from '../jobs/executor.ts';
import { LocalExecutor, type LocalExecutorOptions } from '../jobs/local-executor.ts';
import type { ClusterSettings } from '../jobs/remote/sdk.ts';
import { defaultCacheDir } from '../store/cache.ts';
import { readText } from '../store/input.ts';
import { openSharedStore, type SharedStore } from '../store/shared-store.ts';
import { outliveTerminal, stopGracefully } from './interrupt.ts';
import type { ExecutionFlags } from './options.ts';
import { note, status } from './terminal.ts';

/** The executor that the flags ask for. From here on, Ctrl-C cleans up. */
export async function executorFor(flags: ExecutionFlags, extra: LocalExecutorOptions = {}): Promise<Executor> {
  if (!flags.temporal) return localExecutorFor(flags, extra);
  if (flags.secret) throw new InputError('secrets stay on the workers: give --secret to `lockstep worker`');
  const { store, ...cluster } = await clusterOf(flags, flags.temporal);
  const { RemoteExecutor } = await import('../jobs/remote/remote-executor.ts');
  return RemoteExecutor.connect(store, { ...(await localOptionsOf(flags)), ...cluster });
}

export async function localExecutorFor(
  flags: ExecutionFlags,
  extra: LocalExecutorOptions = {},
): Promise<LocalExecutor> {
  return new LocalExecutor({ ...(await localOptionsOf(flags)), ...extra });
}

export async function localOptionsOf(
  flags: ExecutionFlags,
): Promise<LocalExecutorOptions & Pick<ExecutionFlags, 'sandbox'> & { signal: AbortSignal }> {
  const { sandbox, concurrency, fresh, image, allowUnisolated } = flags;
  return {
    sandbox,
    concurrency,
    fresh,
    image,
    allowUnisolated,
    secrets: Object.fromEntries(await Promise.all((flags.secret ?? []).map(readSecret))),
    signal: stopGracefully(),
    onNotice: note,
    onStep: ({ id }, step) => status(`${id}: ${step}`),
    onTurn: announce,
  };
}

function announce({ id, instance, repo, state }: OpenTurn): void {
  if (state !== 'waiting') return;
  outliveTerminal();
  note(
    `${instance}${repo ? ` (${repo})` : ''}: a turn is waiting. In another terminal: lockstep turn prompt --turn ${id}`,
  );
}

export async function clusterOf(
  flags: ExecutionFlags,
  temporal: string,
): Promise<ClusterSettings & { store: SharedStore }> {
  const address = flags.store || process.env.LOCKSTEP_STORE || path.join(defaultCacheDir(), 'shared');
  return { temporal, queue: flags.queue ?? 'lockstep', store: await openSharedStore(address) };
}

async function readSecret(flag: string): Promise<[string, string]> {
  const [name = '', given] = flag.split(/=(.*)/s);
  // The flag's text is not repeated here: it may be the secret itself.
  if (!/^[A-Za-z_]\w*$/.test(name)) throw new InputError('--secret takes NAME, NAME=VALUE or NAME=@FILE');
  const value = given?.startsWith('@') ? (await readText(given.slice(1))).trimEnd() : (given ?? process.env[name]);
  if (value === undefined) throw new InputError(`--secret ${name}: there is no such variable in the environment`);
  return [name, value];
}
