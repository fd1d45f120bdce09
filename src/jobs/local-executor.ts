import { AsyncResource } from 'node:async_hooks';
import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { type Attempt, type AttemptJob, type AttemptWatcher, attempt, referencePatches } from '../attempt/attempt.ts';
import type { OpenTurn } from '../attempt/outside/protocol.ts';
import { remember } from '../common/memory.ts';
import { EvaluationCache } from '../evaluate/cache.ts';
import { type EvaluateOptions, evaluate } from '../evaluate/evaluate.ts';
import { Calibrator } from '../evaluate/forgery/calibrate.ts';
import { evaluateWarily } from '../evaluate/forgery/check.ts';
import type { Calibration } from '../evaluate/forgery/decoys.ts';
import { InfrastructureError, InputError, LockstepError, messageOf } from '../instance/errors.ts';
import type { Evaluation } from '../instance/evaluation.ts';
import type { Instance, Patches, PatchSet } from '../instance/instance.ts';
import { SandboxChooser, type SandboxSettings } from '../sandbox/choose.ts';
import { defaultCacheDir } from '../store/cache.ts';
import { layOut } from '../workspace/layout.ts';
import { readSources } from '../workspace/sources.ts';
import {
  buildWorkbench,
  checkOutAll,
  languageOf,
  type Workbench,
  type WorkbenchOptions,
} from '../workspace/workbench.ts';
import type { EvaluateJob, Executor, Preparation } from './executor.ts';
import { Places } from './places.ts';
import { Workbenches } from './workbenches.ts';

const RETRY_PAUSES_MS = [500, 3000, 10_000];
const WAITING_PER_WORKING = 4;

export interface LocalExecutorOptions extends Partial<SandboxSettings> {
  concurrency?: number;
  /** Ignore evaluations cached by earlier processes. */
  fresh?: boolean;
  /** Variables for setup alone. */
  secrets?: Record<string, string>;
  signal?: AbortSignal;
  /** Told of each slow step in building an environment. */
  onStep?: (instance: Instance, step: string) => void;
  /** Told when an outside agent's turn can be reached. */
  onTurn?: (turn: OpenTurn) => void;
}

/** Runs jobs on this machine, a few at a time. */
export class LocalExecutor implements Executor {
  readonly concurrency: number;
  readonly signal: AbortSignal;
  private readonly options: LocalExecutorOptions;
  private readonly cacheDir: string;
  private readonly queue: PQueue;
  private readonly containers: PQueue;
  /** An outside agent's turn may wait for hours, so it must not hold a place that grading needs. */
  private readonly outsideTurns: PQueue;
  /** For evaluations whose tests only wait, which leave the cores to others. */
  private readonly waiting: PQueue;
  private readonly cache: EvaluationCache;
  private readonly sandboxes: SandboxChooser;
  private readonly workbenches: Workbenches;

  constructor(options: LocalExecutorOptions = {}) {
    this.options = options;
    this.concurrency = options.concurrency ?? availableParallelism();
    this.signal = options.signal ?? new AbortController().signal;
    setMaxListeners(0, this.signal);
    this.cacheDir = options.cacheDir ?? defaultCacheDir();
    this.queue = new PQueue({ concurrency: this.concurrency });
    this.containers = new PQueue({ concurrency: 2 * this.concurrency });
    this.outsideTurns = new PQueue({ concurrency: this.concurrency });
    this.waiting = new PQueue({ concurrency: WAITING_PER_WORKING * this.concurrency });
    this.cache = new EvaluationCache(this.cacheDir);
    this.sandboxes = new SandboxChooser({ ...options, sandbox: options.sandbox ?? 'auto', cacheDir: this.cacheDir });
    this.workbenches = new Workbenches({
      cacheDir: this.cacheDir,
      idle: this.concurrency,
      build: (instance) => this.enqueue(() => this.build(instance)),
      onNotice: options.onNotice,
    });
  }

  prepare(instance: Instance): Promise<Preparation> {
    return this.withWorkbench(instance, async (bench) => {
      const hiddenTests: Patches = {};
      for (const repo of bench.repos)
        if (repo.hiddenTests.paths.length > 0) hiddenTests[repo.name] = await repo.hiddenTests.patch();
      return {
        environment: { sandbox: bench.environment.sandbox, key: bench.environment.key },
        reference: await referencePatches(bench),
        hiddenTests,
        languages: Object.fromEntries(bench.repos.map((repo) => [repo.name, languageOf(bench, repo)])),
        warnings: bench.warnings,
      };
    });
  }

  evaluate({ instance, patches, repeat, fresh, graded, trusted, scope }: EvaluateJob): Promise<Evaluation> {
    return this.withWorkbench(instance, (bench) => {
      const places = new Places();
      // On the bare host, one job's ports are another's.
      const onWaiting = bench.environment.isolated ? () => places.moveTo(this.waiting) : undefined;
      const options = { ...this.evaluateOptions(bench, fresh, places), repeat, graded, scope, onWaiting };
      const job = async (): Promise<Evaluation> =>
        trusted
          ? evaluate(bench, patches, options)
          : evaluateWarily(bench, await layOut(bench, patches), this.calibrator(bench), options);
      return this.enqueueOn(bench, job, places).finally(() => places.leave());
    });
  }

  uncheckedSuites(instance: Instance): Promise<string[]> {
    return this.calibrating(instance, (each) => each.unchecked());
  }

  /** What the check for forgery knows of an instance, for a grader elsewhere. */
  async calibration(instance: Instance): Promise<Calibration> {
    return {
      plan: () => this.calibrating(instance, (each) => each.plan()),
      trap: () => this.calibrating(instance, (each) => each.trap()),
    };
  }

  /** `cancel` ends this attempt alone. */
  attempt(job: AttemptJob, watcher?: AttemptWatcher, cancel?: AbortSignal): Promise<Attempt> {
    return this.withWorkbench(job.instance, async (bench) => {
      const signal = cancel ? AbortSignal.any([this.signal, cancel]) : this.signal;
      const options = { ...this.prepareOptions(job.instance), signal, watcher, onTurn: this.options.onTurn };
      const queue = job.agent.kind === 'outside' ? this.outsideTurns : this.queue;
      return this.enqueue(() => attempt(bench, job, options), signal, queue);
    });
  }

  async sources(
    instance: Instance,
    repo: string,
    patch: PatchSet[string] | undefined,
    wanted: (path: string) => boolean,
  ): Promise<Map<string, string>> {
    return this.withWorkbench(instance, (bench) => readSources(bench, repo, patch, wanted));
  }

  /** The built environment itself, for work that is not a job. Outside `keeping`, it is never evicted. */
  workbench(instance: Instance): Promise<Workbench> {
    return this.workbenches.get(instance);
  }

  /** Keeps the instance's part of the cache from eviction while `work` runs, and no longer. */
  keeping<T>(instance: Instance, work: () => Promise<T>): Promise<T> {
    return this.workbenches.keeping(instance, work);
  }

  withWorkbench<T>(instance: Instance, use: (bench: Workbench) => Promise<T>): Promise<T> {
    return this.keeping(instance, async () => use(await this.workbench(instance)));
  }

  prepareOptions(instance: Instance): WorkbenchOptions {
    const { secrets = {}, onStep, onNotice } = this.options;
    return {
      cacheDir: this.cacheDir,
      secrets,
      signal: this.signal,
      onStep: (step) => onStep?.(instance, step),
      onNotice: (text) => onNotice?.(`${instance.id}: ${text}`),
    };
  }

  private async build(loaded: Instance): Promise<Workbench> {
    const options = this.prepareOptions(loaded);
    const checkouts = await checkOutAll(loaded, options);
    const instance = loaded.liveCompose
      ? await (await import('../store/compose/read.ts')).withServices(loaded, checkouts)
      : loaded;
    return buildWorkbench(instance, checkouts, await this.sandboxes.choose(instance, options), options);
  }

  private calibrating<T>(instance: Instance, question: (calibrator: Calibrator) => Promise<T>): Promise<T> {
    return this.withWorkbench(instance, (bench) => this.enqueueOn(bench, () => question(this.calibrator(bench))));
  }

  private calibrator(bench: Workbench): Calibrator {
    return remember(bench, 'calibrator', () => new Calibrator(bench, this.cacheDir, this.evaluateOptions(bench)));
  }

  private evaluateOptions({ environment }: Workbench, fresh?: boolean, places?: Places): EvaluateOptions {
    // An engine is slow to start and remove a container, so it does that while other jobs have the turn.
    const inTurn = <T>(work: () => Promise<T>): Promise<T> =>
      (places ?? new Places()).hold(this.queue, AsyncResource.bind(work));
    const policy = { repeat: 1, fresh: Boolean(fresh || this.options.fresh) };
    return { ...policy, cache: this.cache, signal: this.signal, ...(environment.sandbox === 'docker' && { inTurn }) };
  }

  private enqueueOn<T>({ environment }: Workbench, job: () => Promise<T>, places?: Places): Promise<T> {
    return this.enqueue(job, this.signal, environment.sandbox === 'docker' ? this.containers : this.queue, places);
  }

  private enqueue<T>(
    job: () => Promise<T>,
    signal: AbortSignal = this.signal,
    queue: PQueue = this.queue,
    places: Places = new Places(),
  ): Promise<T> {
    // A queue starts a job in the context of the one before, whose holds on the cache are not the caller's.
    const run = AsyncResource.bind(job);
    return places.hold(queue, async () => {
      for (let tries = 0; ; tries++) {
        signal.throwIfAborted();
        try {
          return await run();
        } catch (error) {
          signal.throwIfAborted();
          const pause = RETRY_PAUSES_MS[tries];
          if (
            error instanceof InputError ||
            (error instanceof InfrastructureError && error.lasting) ||
            pause === undefined
          ) {
            throw error instanceof LockstepError ? error : new InfrastructureError(messageOf(error), { cause: error });
          }
          await sleep(pause, undefined, { signal });
        }
      }
    });
  }
}
