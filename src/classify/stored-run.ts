import { InfrastructureError, InputError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import type { Run } from '../instance/run.ts';
import type { Trial } from '../instance/trial.ts';
import { mapLimited } from '../jobs/batch.ts';
import type { Executor } from '../jobs/executor.ts';
import { exists } from '../store/files.ts';
import { type LoadOptions, loadInstance, loadInstances } from '../store/instances.ts';
import { withLock } from '../store/lock.ts';
import type { RunFolder } from '../store/run-folder.ts';
import { FailingReferenceError } from './blame.ts';
import { classify } from './classify.ts';
import type { Judge } from './judge.ts';

export interface ClassifyRunOptions extends LoadOptions {
  executor: Executor;
  model?: Judge;
  /** Where the instances are now, if not where the run found them. */
  instances?: readonly string[];
  onTrial?(trial: Trial): void;
}

export interface ClassifiedRun {
  trials: Trial[];
  /** Trials that keep their earlier mode, because the machine or the judge failed. */
  unclassified: { trial: string; reason: string }[];
}

async function instancesOf(
  run: Run,
  needed: ReadonlySet<string>,
  options: ClassifyRunOptions,
): Promise<Map<string, Instance>> {
  const given = options.instances?.length ? await loadInstances(options.instances, options) : [];
  const instances = new Map<string, Instance>();
  for (const { id, dir, digest } of run.instances.filter((entry) => needed.has(entry.id))) {
    const instance =
      given.find((one) => one.id === id) ?? ((await exists(dir)) ? await loadInstance(dir, options) : undefined);
    if (!instance) throw new InputError(`The instance ${id} is no longer at ${dir}. Say where it is with --instances.`);
    if (instance.digest !== digest) {
      throw new InputError(
        `${instance.dir} has changed since this run. Name a copy as it was with --instances, or grade again.`,
      );
    }
    instances.set(id, instance);
  }
  return instances;
}

async function classifyStored(
  trial: Trial,
  instance: Instance | undefined,
  folder: RunFolder,
  { executor, model }: ClassifyRunOptions,
): Promise<Trial> {
  const [verification, evaluation] = [
    await folder.readVerification(trial.instance),
    await folder.readEvaluation(trial.id),
  ];
  if (!evaluation) throw new InputError(`${folder.trialFile(trial.id, 'evaluation.json')} is missing`);
  if (!instance || !verification)
    throw new InputError(`${folder.instanceFile(trial.instance, 'verification.json')} is missing`);
  const patches = await folder.readPatches(trial.id);
  const lost = Object.keys(evaluation.touched).find((repo) => !patches[repo] && (trial.side ?? repo) === repo);
  if (lost) throw new InputError(`${folder.trialFile(trial.id, `patches/${lost}.patch`)} is missing`);
  try {
    return {
      ...trial,
      failure: await classify({ instance, verification, patches, evaluation, executor, model, side: trial.side }),
    };
  } catch (error) {
    if (!(error instanceof FailingReferenceError)) throw error;
    return { ...trial, status: 'error', score: null, failure: null, error: error.message };
  }
}

/** Classifies the unresolved trials of a stored run again, and stores what it finds. No agent is run. */
export async function classifyRun(folder: RunFolder, options: ClassifyRunOptions): Promise<ClassifiedRun> {
  const { executor, onTrial } = options;
  const run = await folder.readRun();
  return withLock(folder.dir, { wait: false }, async () => {
    const stored = await folder.readTrials(run);
    const needed = new Set(stored.filter(({ status }) => status === 'unresolved').map(({ instance }) => instance));
    const instances = await instancesOf(run, needed, options);
    const unclassified: ClassifiedRun['unclassified'] = [];
    const trials = await mapLimited(stored, executor.concurrency, async (earlier) => {
      if (earlier.status !== 'unresolved' || executor.signal.aborted) return earlier;
      try {
        const trial = await classifyStored(earlier, instances.get(earlier.instance), folder, options);
        await folder.writeTrial(trial);
        onTrial?.(trial);
        return trial;
      } catch (error) {
        if (executor.signal.aborted) return earlier;
        if (!(error instanceof InfrastructureError)) throw error;
        unclassified.push({ trial: earlier.id, reason: error.message });
        return earlier;
      }
    });
    return { trials, unclassified };
  });
}
