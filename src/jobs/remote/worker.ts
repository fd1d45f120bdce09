import { readFile, realpath, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { InfrastructureError, InputError, messageOf } from '../../instance/errors.ts';
import { cachedFolder } from '../../store/cache.ts';
import { keyOf } from '../../store/files.ts';
import { packagePath } from '../../store/package.ts';
import type { SharedStore } from '../../store/shared-store.ts';
import { Performer, type PerformerOptions } from './performer.ts';
import type { Ticket } from './protocol.ts';
import { type ClusterSettings, connectTo, namespace, withSdk } from './sdk.ts';

const HEARTBEAT_MS = 2000;

export interface WorkerOptions extends PerformerOptions, ClusterSettings {
  signal: AbortSignal;
  onReady?: () => void;
}

/** Takes jobs from the queue until the signal is aborted. Those under way then go back to it. */
export async function runWorker(store: SharedStore, options: WorkerOptions): Promise<void> {
  const [sdk, { Context, ApplicationFailure }] = await withSdk(
    Promise.all([import('@temporalio/worker'), import('@temporalio/activity')]),
  );
  const logger = new sdk.DefaultLogger('ERROR');
  sdk.Runtime.install({ logger, shutdownSignals: [] });
  const concurrency = options.concurrency ?? availableParallelism();
  const performer = new Performer(store, { ...options, concurrency });

  async function perform(ticket: Ticket): Promise<string> {
    const context = Context.current();
    const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      return await performer.perform(ticket, context.cancellationSignal);
    } catch (error) {
      const nonRetryable = error instanceof InputError || (error instanceof InfrastructureError && error.lasting);
      throw ApplicationFailure.create({
        message: messageOf(error),
        type: error instanceof Error ? error.name : 'Error',
        nonRetryable,
      });
    } finally {
      clearInterval(heartbeat);
    }
  }

  // Bundling takes seconds and hundreds of megabytes, so it is done once.
  const workflowsPath = await realpath(packagePath('assets/temporal/workflows.js'));
  const key = keyOf(
    await readFile(workflowsPath, 'utf8'),
    createRequire(import.meta.url)('@temporalio/worker/package.json').version,
  );
  const bundle = await cachedFolder(options.cacheDir, `workflows/${key}`, async (dir) => {
    await writeFile(path.join(dir, 'bundle.js'), (await sdk.bundleWorkflowCode({ workflowsPath, logger })).code);
  });
  const connection = await connectTo(options.temporal, (settings) => sdk.NativeConnection.connect(settings));
  try {
    const worker = await sdk.Worker.create({
      connection,
      namespace: namespace(),
      taskQueue: options.queue,
      workflowBundle: { codePath: path.join(bundle, 'bundle.js') },
      activities: { perform },
      maxConcurrentActivityTaskExecutions: concurrency,
      maxHeartbeatThrottleInterval: HEARTBEAT_MS,
      // A workflow is one step long, and tying it to a worker would only stall it when that worker dies.
      maxCachedWorkflows: 0,
    });
    options.onReady?.();
    await worker.runUntil(
      options.signal.aborted
        ? Promise.resolve()
        : new Promise((resolve) => options.signal.addEventListener('abort', resolve)),
    );
  } finally {
    await connection.close();
  }
}
