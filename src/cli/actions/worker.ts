import { clusterOf, settingsOf } from '../../api/execution.ts';
import { InputError } from '../../instance/errors.ts';
import { runWorker } from '../../jobs/remote/worker.ts';
import { optionsOf } from '../execution.ts';
import type { ExecutionFlags } from '../options.ts';
import { note } from '../terminal.ts';

export async function worker(flags: ExecutionFlags): Promise<void> {
  if (!flags.temporal) throw new InputError('a worker needs --temporal HOST:PORT');
  const { store, ...cluster } = await clusterOf(flags, flags.temporal);
  await runWorker(store, {
    ...settingsOf(await optionsOf(flags)),
    ...cluster,
    allowHostAccess: flags.allowHostAccess,
    onStep: ({ id }, step) => note(`${id}: ${step}`),
    onJob: note,
    onReady: () =>
      note(`Taking jobs from the queue "${cluster.queue}" at ${cluster.temporal}, through ${store.address}.`),
  });
}
