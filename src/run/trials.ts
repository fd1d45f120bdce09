import { isScored, type Trial } from '../instance/trial.ts';
import { mapLimited } from '../jobs/batch.ts';
import { isOutOfQuota } from '../model/answer.ts';
import type { RunFolder } from '../store/run-folder.ts';
import type { Admission } from './admit.ts';
import type { RunEvents, RunPlan } from './run.ts';
import { runTrial, type TrialContext } from './trial.ts';

/** So many instances in a row that fail with one message have one cause, such as a wrong key. */
const SAME_ERRORS = 10;

interface Underway extends Pick<TrialContext, 'executor' | 'folder' | 'budget' | 'runId'> {
  plan: RunPlan;
  admissions: ReadonlyMap<string, Admission>;
}

/** Runs the trials that are not scored yet, while there is money and any point. */
export async function runTrials(
  planned: readonly Trial[],
  { plan, admissions, ...shared }: Underway,
  events: RunEvents,
): Promise<Trial[]> {
  const { executor, folder, budget } = shared;
  const instances = new Map(plan.instances.map((instance) => [instance.id, instance]));
  const onSpent = (): void => events.onSpent?.(budget.spent);
  const streak = { error: '', instances: new Set<string>() };
  let hasQuota = true;
  const isHopeless = (): boolean => streak.instances.size >= SAME_ERRORS;
  events.onPlanned?.(planned, executor.concurrency);
  onSpent();
  // More trials than slots, so that the slots stay full while a trial's files are written.
  const trials = await mapLimited(planned, executor.concurrency + 1, async (trial) => {
    const [instance, admission] = [instances.get(trial.instance), admissions.get(trial.instance)];
    if (isScored(trial) || !instance || !admission || executor.signal.aborted) return trial;
    if (isHopeless() || ((budget.isSpent || !hasQuota) && trial.stopReason === null)) return trial;
    events.onTrialStarted?.(trial);
    const context = { ...shared, instance, obtain: plan.obtain, onSpent };
    const ended =
      admission.status === 'kept'
        ? await runTrial(trial, { ...context, verification: admission.verification })
        : await failTrial(trial, admission.reason, folder);
    if (admission.status === 'kept') {
      if (ended.error !== streak.error) Object.assign(streak, { error: ended.error ?? '', instances: new Set() });
      if (ended.error) streak.instances.add(ended.instance);
    }
    hasQuota &&= !isOutOfQuota(ended.error);
    events.onTrialEnded?.(ended);
    return ended;
  });
  if (isHopeless()) events.onNotice?.(`${SAME_ERRORS} instances in a row had the same error, so no more were started.`);
  if (!hasQuota) events.onNotice?.('The account has no credit or quota left, so no more trials were started.');
  if (budget.isSpent && !trials.every(isScored)) {
    events.onNotice?.(
      `The run has spent $${budget.spent} of its cap of $${plan.maxCostUsd}. Raise --max-cost to go on.`,
    );
  }
  return trials;
}

async function failTrial(trial: Trial, error: string, folder: RunFolder): Promise<Trial> {
  const failed: Trial = { ...trial, status: 'error', error };
  await folder.writeTrial(failed);
  return failed;
}
