import type { Client } from '@temporalio/client';
import PQueue from 'p-queue';
import type { Attempt, AttemptJob, AttemptWatcher, Progress } from '../../attempt/job.ts';
import { once } from '../../common/memory.ts';
import { InfrastructureError, InputError, LockstepError, messageOf } from '../../instance/errors.ts';
import { type Evaluation, evaluationSchema } from '../../instance/evaluation.ts';
import type { Instance, PatchSet } from '../../instance/instance.ts';
import type { SandboxSettings } from '../../sandbox/choose.ts';
import { EXPIRED, within } from '../../sandbox/deadline.ts';
import { keyOf, randomId } from '../../store/files.ts';
import { getBlob, putBlob, type SharedStore } from '../../store/shared-store.ts';
import type { EvaluateJob, Executor, Preparation } from '../executor.ts';
import { sendInstance } from './instance-transport.ts';
import {
  decode,
  encode,
  type PackedInstance,
  PROTOCOL,
  progressKey,
  type RemoteJob,
  resultKey,
  type Work,
} from './protocol.ts';
import { type ClusterSettings, connectTo, namespace, withSdk } from './sdk.ts';

const DEFAULT_JOBS_IN_FLIGHT = 200;
const PROGRESS_SECONDS = 2;

export interface RemoteExecutorOptions
  extends ClusterSettings,
    Pick<SandboxSettings, 'sandbox' | 'image' | 'onNotice'> {
  /** Jobs handed to the cluster at once. */
  concurrency?: number;
  fresh?: boolean;
  signal: AbortSignal;
}

/** Runs jobs on `lockstep worker`s. A job's name comes from its content, so a client that comes back finds it again. */
export class RemoteExecutor implements Executor {
  readonly concurrency: number;
  readonly signal: AbortSignal;
  private readonly client: Client;
  private readonly store: SharedStore;
  private readonly options: RemoteExecutorOptions;
  private readonly queue: PQueue;
  /** In the name of every job that must not be answered from before this process. */
  private readonly now = randomId();
  private readonly sent = new Map<string, Promise<PackedInstance>>();
  private readonly preparations = new Map<string, Promise<Preparation>>();

  private constructor(client: Client, store: SharedStore, options: RemoteExecutorOptions) {
    this.client = client;
    this.store = store;
    this.options = options;
    this.concurrency = options.concurrency ?? DEFAULT_JOBS_IN_FLIGHT;
    this.signal = options.signal;
    this.queue = new PQueue({ concurrency: this.concurrency });
  }

  static async connect(store: SharedStore, options: RemoteExecutorOptions): Promise<RemoteExecutor> {
    const { Client, Connection } = await withSdk(import('@temporalio/client'));
    const client = await connectTo(options.temporal, async (settings) => {
      const connection = await Connection.connect(settings);
      const { pollers } = await connection.workflowService.describeTaskQueue({
        namespace: namespace(),
        taskQueue: { name: options.queue },
      });
      if (pollers.length === 0)
        options.onNotice?.(`No worker is on the queue "${options.queue}" yet. Jobs wait for \`lockstep worker\`.`);
      return new Client({ connection, namespace: namespace() });
    });
    return new RemoteExecutor(client, store, options);
  }

  prepare(instance: Instance): Promise<Preparation> {
    return once(this.preparations, instance.digest, () =>
      this.submit(instance, { kind: 'prepare' }, { salt: this.now }),
    );
  }

  async evaluate({ instance, ...job }: EvaluateJob): Promise<Evaluation> {
    const fresh = Boolean(job.fresh || this.options.fresh);
    return evaluationSchema.parse(
      await this.submit(instance, { kind: 'evaluate', ...job, fresh }, { salt: fresh ? this.now : '' }),
    );
  }

  uncheckedSuites(instance: Instance): Promise<string[]> {
    return this.submit(instance, { kind: 'unchecked' }, { salt: this.options.fresh ? this.now : '' });
  }

  attempt({ instance, ...job }: AttemptJob, watcher?: AttemptWatcher): Promise<Attempt> {
    const id = job.trial ? keyOf(job.trial.run, job.trial.id) : keyOf(randomId());
    return this.submit(instance, { kind: 'attempt', job }, { id, watcher: job.model ? watcher : undefined });
  }

  async sources(
    instance: Instance,
    repo: string,
    patch: PatchSet[string] | undefined,
    wanted: (path: string) => boolean,
  ): Promise<Map<string, string>> {
    const paths = (await this.submit<string[]>(instance, { kind: 'paths', repo, patch })).filter((path) =>
      wanted(path),
    );
    return new Map(
      paths.length > 0 ? await this.submit<[string, string][]>(instance, { kind: 'sources', repo, patch, paths }) : [],
    );
  }

  private async submit<T>(
    instance: Instance,
    work: Work,
    how: { id?: string; salt?: string; watcher?: AttemptWatcher } = {},
  ): Promise<T> {
    const { sandbox, image } = this.options;
    const environment = work.kind === 'prepare' ? undefined : (await this.prepare(instance)).environment.key;
    const send = async (): Promise<T> => {
      this.signal.throwIfAborted();
      const packed = await once(this.sent, instance.digest, () => sendInstance(this.store, instance));
      const job = encode({
        protocol: PROTOCOL,
        sandbox,
        image,
        instance: packed,
        environment,
        work,
      } satisfies RemoteJob);
      const id = how.id ?? keyOf(job.toString(), how.salt);
      const hash = (await this.store.get(resultKey(id)))?.toString() ?? (await this.runWorkflow(id, job, how.watcher));
      return decode<T>(await getBlob(this.store, hash));
    };
    return this.queue.add(send).catch((error: unknown) => {
      this.signal.throwIfAborted();
      throw asOurError(error);
    });
  }

  private async runWorkflow(id: string, job: Buffer, watcher: AttemptWatcher | undefined): Promise<string> {
    const handle = await this.client.workflow.start('job', {
      workflowId: `lockstep-${id}`,
      taskQueue: this.options.queue,
      args: [{ id, blob: await putBlob(this.store, job) }],
      workflowIdConflictPolicy: 'USE_EXISTING',
    });
    const result: Promise<string> = this.client.withAbortSignal(this.signal, () => handle.result());
    const passOnProgress = async (): Promise<void> => {
      const progress = watcher && (await this.store.get(progressKey(id)).catch(() => undefined));
      if (progress) watcher.onProgress(decode<Progress>(progress));
    };
    try {
      while (watcher && (await within(PROGRESS_SECONDS, result)) === EXPIRED) await passOnProgress();
      return await result;
    } catch (error) {
      // Ctrl-C means stop spending. A client that is killed or cut off leaves its jobs running.
      if (this.signal.aborted) await handle.cancel().catch(() => {});
      await passOnProgress();
      throw error;
    }
  }
}

/** Temporal wraps a worker's error twice. */
function asOurError(error: unknown): LockstepError {
  if (error instanceof LockstepError) return error;
  if (error instanceof Error && error.cause instanceof Error) return asOurError(error.cause);
  const isBadInput = error instanceof Error && 'type' in error && error.type === 'InputError';
  return isBadInput ? new InputError(messageOf(error)) : new InfrastructureError(messageOf(error));
}
