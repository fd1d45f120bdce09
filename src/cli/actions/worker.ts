import { InputError } from '../../instance/errors.ts';
import { runWorker } from '../../jobs/remote/worker.ts';
import { defaultCacheDir } from '../../store/cache.ts';
import { clusterOf, localOptionsOf } from '../execution.ts';
import type { ExecutionFlags } from '../options.ts';
import { note } from '../terminal.ts';

export async function worker(flags: ExecutionFlags): Promise<void> {
  if (!flags.temporal) throw new InputError('a worker needs --temporal HOST:PORT');
  const { store, ...cluster } = await clusterOf(flags, flags.temporal);
  await runWorker(store, {
    ...(await localOptionsOf(flags)),
    ...cluster,
    allowHostAccess: flags.allowHostAccess,
    cacheDir: defaultCacheDir(),
    onStep: ({ id }, step) => note(`${id}: ${step}`),
    onJob: note,
    onReady: () =>
      note(`Taking jobs from the queue "${cluster.queue}" at ${cluster.temporal}, through ${store.address}.`),
  });
}
