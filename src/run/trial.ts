import type { Attempt, AttemptWatcher } from '../attempt/job.ts';
import { classify } from '../classify/classify.ts';
import { InfrastructureError, messageOf } from '../instance/errors.ts';
import type { Evaluation } from '../instance/evaluation.ts';
import { changedRepos, type Instance, type Patches, referenceFor } from '../instance/instance.ts';
import type { Trial, TrialKey } from '../instance/trial.ts';
import { gradedTests, type Verification } from '../instance/verification.ts';
import type { Executor } from '../jobs/executor.ts';
import { secondsSince } from '../sandbox/deadline.ts';
import type { RunFolder } from '../store/run-folder.ts';
import type { Budget } from './budget.ts';
import { scoreOf } from './score.ts';
import { TurnRecord } from './turn-record.ts';

export interface TurnTerms {
  runId: string;
  watcher: AttemptWatcher;
  /** What remains of the run's cap. */
  leftUsd: number | undefined;
}

export interface TrialContext {
  instance: Instance;
  verification: Verification;
  executor: Executor;
  folder: RunFolder;
  budget: Budget;
  /** Of the run. It stays the same when that is resumed. */
  runId: string;
  /** Runs the agent, or looks its prediction up. */
  obtain(key: TrialKey, instance: Instance, turn: TurnTerms): Promise<Attempt>;
  onSpent(): void;
}

/** Takes a pending or failed trial as far as it will go, and stores it. An interrupt or the cost cap leaves it pending. */
export async function runTrial(earlier: Trial, context: TrialContext): Promise<Trial> {
  const { executor, folder } = context;
  const record = new TurnRecord({ ...earlier, status: 'pending', error: null }, folder);
  try {
    // An agent whose turn is on disk does not get, or cost, a second one.
    if (record.trial.stopReason === null) await takeTurn(record, context);
    if (record.trial.stopReason !== null) record.trial = await grade(record.trial, context);
  } catch (error) {
    await record.saved();
    if (executor.signal.aborted) return record.trial;
    if (!(error instanceof InfrastructureError)) throw error;
    record.trial = { ...record.trial, status: 'error', error: messageOf(error) };
  }
  await folder.writeTrial(record.trial);
  return record.trial;
}

async function takeTurn(
  record: TurnRecord,
  { instance, folder, budget, runId, obtain, onSpent }: TrialContext,
): Promise<void> {
  const watcher: AttemptWatcher = {
    onProgress(progress) {
      record.update(progress);
      budget.note(record.trial);
      onSpent();
    },
    runIsSpent: () => budget.isSpent,
  };
  const attempt = await obtain(record.trial, instance, { runId, watcher, leftUsd: budget.left });
  watcher.onProgress(attempt);
  await record.saved();
  if (attempt.unfinished) return;
  const { patches, setAside, effort, flags = [], opened } = attempt;
  await folder.writePatches(record.trial.id, patches);
  for (const [round, work] of (attempt.rounds ?? []).entries())
    await folder.writePatches(roundOf(record.trial, round), work);
  if (attempt.rounds) record.trial = { ...record.trial, rounds: [...attempt.rounds, patches].map(() => null) };
  record.trial = { ...record.trial, ...effort, setAside, flags: opened ? [...flags, 'opened-access'] : flags, opened };
  await folder.writeTrial(record.trial);
}

/** Each earlier round has a folder inside its trial's. */
function roundOf({ id }: Trial, round: number): string {
  return `${id}/rounds/${round}`;
}

async function grade(trial: Trial, { instance, verification, executor, folder }: TrialContext): Promise<Trial> {
  const { side } = trial;
  const patches = await folder.readPatches(trial.id);
  const given = side === null ? [] : changedRepos(instance).filter((repo) => repo !== side);
  const evaluate = (work: Patches): Promise<Evaluation> =>
    executor.evaluate({
      instance,
      patches: { ...work, ...referenceFor(given) },
      repeat: 1,
      graded: gradedTests(verification),
    });
  const evaluation = await evaluate(patches);
  await folder.writeEvaluation(trial.id, evaluation);
  const score = scoreOf(verification, evaluation);
  const rounds: number[] = [];
  while (rounds.length + 1 < (trial.rounds?.length ?? 0)) {
    const work = await folder.readPatches(roundOf(trial, rounds.length));
    rounds.push(scoreOf(verification, await evaluate(work)).score);
  }
  const start = performance.now();
  const failure =
    score.status === 'unresolved'
      ? await classify({ instance, verification, patches, evaluation, executor, side })
      : null;
  return {
    ...trial,
    ...score,
    ...(trial.rounds && { rounds: [...rounds, score.score] }),
    failure,
    touched: score.touched.filter((repo) => !given.includes(repo)),
    setAside: withoutRepeats([...score.setAside, ...trial.setAside]),
    flags: withoutRepeats([...score.flags, ...trial.flags]),
    seconds: { ...trial.seconds, evaluate: evaluation.seconds, ...(failure && { classify: secondsSince(start) }) },
  };
}

/** A trial that `classify` turned into an error is graded a second time. */
function withoutRepeats<T>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
