import type { Attempt } from '../attempt/attempt.ts';
import { InfrastructureError, messageOf } from '../instance/errors.ts';
import { changedRepos, type Instance, referenceFor } from '../instance/instance.ts';
import { pendingTrial, type Trial, type TrialKey } from '../instance/trial.ts';
import type { Verification } from '../instance/verification.ts';
import type { Executor } from '../jobs/executor.ts';
import { writeAtomically } from '../store/files.ts';
import type { RunFolder } from '../store/run-folder.ts';
import { scoreOf } from './score.ts';

export interface TrialContext {
  instance: Instance;
  verification: Verification;
  executor: Executor;
  folder: RunFolder;
  /** Runs the agent, or looks its prediction up. */
  obtain(key: TrialKey, instance: Instance): Promise<Attempt>;
}

/** Takes a pending or failed trial as far as it will go, and stores it. An interrupt leaves it pending. */
export async function runTrial(earlier: Trial, context: TrialContext): Promise<Trial> {
  const { executor, folder } = context;
  let trial: Trial = { ...earlier, status: 'pending', error: null };
  try {
    // An agent whose turn is on disk does not get, or cost, a second one.
    if (trial.stopReason === null) trial = await takeTurn(trial, context);
    trial = await grade(trial, context);
  } catch (error) {
    if (executor.signal.aborted) return trial;
    if (!(error instanceof InfrastructureError)) throw error;
    trial = { ...trial, status: 'error', error: messageOf(error) };
  }
  await folder.writeTrial(trial);
  return trial;
}

async function takeTurn(key: Trial, { instance, folder, obtain }: TrialContext): Promise<Trial> {
  const { patches, setAside, effort, log } = await obtain(key, instance);
  await folder.writePatches(key.id, patches);
  if (log) await writeAtomically(folder.trialFile(key.id, 'agent.log'), log);
  const trial = { ...pendingTrial(key), ...effort, setAside };
  await folder.writeTrial(trial);
  return trial;
}

async function grade(trial: Trial, { instance, verification, executor, folder }: TrialContext): Promise<Trial> {
  const patches = await folder.readPatches(trial.id);
  const evaluation = await executor.evaluate({ instance, patches, repeat: 1 });
  await folder.writeEvaluation(trial.id, evaluation);
  const score = scoreOf(verification, evaluation);
  if (score.status === 'unresolved') {
    const control = await executor.evaluate({
      instance,
      patches: referenceFor(changedRepos(instance)),
      repeat: 1,
      fresh: true,
    });
    if (scoreOf(verification, control).status !== 'resolved') {
      throw new InfrastructureError(
        'the reference itself fails in this environment now. Verify the instance again with --fresh.',
      );
    }
  }
  const setAside = [...score.setAside, ...trial.setAside];
  return { ...trial, ...score, setAside, seconds: { ...trial.seconds, evaluate: evaluation.seconds } };
}
