import { z } from 'zod';
import { InputError } from '../../instance/errors.ts';
import { type Evaluation, GRADER_VERSION, statusOf } from '../../instance/evaluation.ts';
import type { Instance, Patches } from '../../instance/instance.ts';
import type { Run } from '../../instance/run.ts';
import { isScored, type Trial } from '../../instance/trial.ts';
import { gradedTests } from '../../instance/verification.ts';
import { keyOf, readIfPresent } from '../../store/files.ts';
import type { RunFolder } from '../../store/run-folder.ts';
import type { Entry } from './ledger.ts';

export interface StoredRun {
  name: string;
  folder: RunFolder;
  run: Run;
  trials: Trial[];
}

/** A blind trial, with what a reviewer needs of it. */
export interface BlindTrial {
  entry: Entry;
  folder: RunFolder;
  id: string;
  evaluation: Evaluation;
}

export interface Gathered {
  blind: BlindTrial[];
  /** A reason for each trial that does not count. */
  passedOver: string[];
  /** The keys of trials in error, which `classify` can make of one that was scored. */
  errors: string[];
}

/** Named one by one, so that a kind which is added later does not count until someone has thought about it. */
const solverSchema = z.object({ kind: z.enum(['builtin', 'ace', 'command', 'outside', 'preset']) });

/** Why a trial says nothing of what a solver can do from the task alone. */
export function whyNotBlind({ settings }: Pick<Run, 'settings'>, trial: Trial): string | undefined {
  if (!solverSchema.safeParse(settings.agent).success) return 'not made by an agent';
  if (settings.revealTests) return 'with the tests in view';
  if (trial.side !== null) return 'single-side';
  if (!isScored(trial)) return 'not scored';
  if (trial.flags.includes('agent-has-copy')) return 'by an agent that holds a copy of a package';
  if (trial.flags.includes('forged-report')) return 'with a forged report';
  return trial.touched.length === 0 ? 'with no change' : undefined;
}

/** A run from before `codeDigest` was recorded can be matched only by the whole digest. */
async function whyOutdated({ folder, run }: StoredRun, instance: Instance): Promise<string | undefined> {
  const then = run.instances.find(({ id }) => id === instance.id);
  if (then?.digest === instance.digest) return undefined;
  const task = await readIfPresent(folder.instanceFile(instance.id, 'task.md'));
  if (task?.toString() !== instance.task) return 'of an earlier text of the task';
  if (!then?.codeDigest) return 'of an earlier version of the instance';
  return then.codeDigest === instance.codeDigest ? undefined : 'of other code or tests';
}

async function readBlind({ name, folder }: StoredRun, trial: Trial, key: string): Promise<BlindTrial | string> {
  const { id, agent, touched } = trial;
  const [verification, evaluation] = [await folder.readVerification(trial.instance), await folder.readEvaluation(id)];
  if (!evaluation) throw new InputError(`${folder.trialFile(id, 'evaluation.json')} is missing`);
  if (!verification) throw new InputError(`${folder.instanceFile(trial.instance, 'verification.json')} is missing`);
  if (verification.grader !== GRADER_VERSION) return 'scored by another version of the grader';
  const hasPassed = (test: string): boolean => statusOf(evaluation, test) === 'passed';
  const passed = Object.keys(evaluation.tests).filter(hasPassed);
  const failed = gradedTests(verification).filter((test) => !hasPassed(test));
  const confirmed = trial.status === 'resolved';
  const entry = { key, trial: `${name}/${id}`, agent, touched, passed, failed, confirmed, causes: [] };
  return { entry, folder, id, evaluation };
}

/** Sorts the runs' trials of an instance. Those in `known` were found to be of this task and code before. */
export async function gather(
  instance: Instance,
  runs: readonly StoredRun[],
  known: ReadonlyMap<string, Entry>,
): Promise<Gathered> {
  const gathered: Gathered = { blind: [], passedOver: [], errors: [] };
  for (const stored of runs) {
    const { run, trials } = stored;
    for (const trial of trials.filter((one) => one.instance === instance.id)) {
      const key = keyOf(run.startedAt, run.settings, trial.id);
      const why = whyNotBlind(run, trial) ?? (known.has(key) ? undefined : await whyOutdated(stored, instance));
      const found = why ?? (await readBlind(stored, trial, key));
      if (typeof found === 'string') gathered.passedOver.push(found);
      else gathered.blind.push(found);
      if (trial.status === 'error') gathered.errors.push(key);
    }
  }
  return gathered;
}

export async function patchesOf({ folder, id, entry }: BlindTrial): Promise<Patches> {
  const patches = await folder.readPatches(id);
  const lost = entry.touched.find((repo) => !patches[repo]);
  if (lost) throw new InputError(`${folder.trialFile(id, `patches/${lost}.patch`)} is missing`);
  return patches;
}
