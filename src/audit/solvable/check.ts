import { distinct, groupBy } from '../../common/collections.ts';
import { InfrastructureError } from '../../instance/errors.ts';
import { GRADER_VERSION } from '../../instance/evaluation.ts';
import type { Instance } from '../../instance/instance.ts';
import { gradedTests, type Verification } from '../../instance/verification.ts';
import { mapLimited } from '../../jobs/batch.ts';
import type { LocalExecutor } from '../../jobs/local-executor.ts';
import type { Reviewer } from '../../run/ask.ts';
import { scoreOf } from '../../run/score.ts';
import { currentVerification, readVerification } from '../../verify/stored.ts';
import { type BlindTrial, type Gathered, gather, patchesOf, type StoredRun } from './blind.ts';
import { canBeScored, decide, failingNow, uncovered } from './decide.ts';
import { type Entry, readLedger, saveLedger } from './ledger.ts';
import { type Solvable, untried } from './record.ts';
import { review } from './review.ts';

export interface SolvableOptions {
  runs: readonly StoredRun[];
  reviewer?: Reviewer | undefined;
  /** Review again what has been reviewed. */
  fresh?: boolean | undefined;
  /** False runs nothing, even where the instance has yet to be verified. */
  execute?: boolean | undefined;
  /** Told the answer each time that it may have changed, so that an interrupt loses no review. */
  store(solvable: Solvable): Promise<void>;
  onNotice?: ((text: string) => void) | undefined;
  onProgress?: ((id: string, text: string) => void) | undefined;
  /** Given this, a failure of the environment or the provider costs only the trial that met it. */
  onFailure?: ((error: InfrastructureError) => void) | undefined;
}

interface Context extends SolvableOptions {
  instance: Instance;
  verification: Verification;
  executor: LocalExecutor;
  entries: Map<string, Entry>;
}

/** What says which tests are graded now, or else why nothing does. */
async function verificationOf(
  instance: Instance,
  executor: LocalExecutor,
  { execute, onNotice }: SolvableOptions,
): Promise<Verification | string> {
  let verification = await readVerification(instance);
  if (verification?.grader !== GRADER_VERSION) {
    if (execute === false) return 'its present files have not been verified';
    verification = await currentVerification(instance, executor, { onNotice });
  }
  const { verdict, reason } = verification;
  if (verdict === 'error') throw new InfrastructureError(reason);
  return verdict === 'broken-reference' || verdict === 'no-target-tests' ? `its verdict is ${verdict}` : verification;
}

function tellPassedOver(id: string, reasons: readonly string[], { onNotice }: SolvableOptions): void {
  const counts = [...groupBy(reasons, String)].map(([why, same]) => `${same.length} ${why}`);
  if (counts.length > 0) onNotice?.(`${id}: passed over ${reasons.length} trial(s): ${counts.join(', ')}.`);
}

/** What a run says of a trial now replaces what it said before. The reviews stay. */
function merge(entries: Map<string, Entry>, { blind, errors }: Gathered): void {
  for (const key of errors) entries.delete(key);
  for (const trial of blind) {
    const { confirmed = false, causes = [] } = entries.get(trial.entry.key) ?? {};
    trial.entry = { ...trial.entry, confirmed: confirmed || trial.entry.confirmed, causes };
    entries.set(trial.entry.key, trial.entry);
  }
}

/** A trial that a waiver has turned into a success has yet to get the whole check for forgery. */
async function confirm(trial: BlindTrial, context: Context): Promise<void> {
  const { instance, verification, executor, entries, onNotice } = context;
  const { entry } = trial;
  const job = { instance, patches: await patchesOf(trial), repeat: 1, graded: gradedTests(verification) };
  entry.confirmed = scoreOf(verification, await executor.evaluate(job)).status === 'resolved';
  if (entry.confirmed) return;
  entries.delete(entry.key);
  onNotice?.(`${instance.id}: passed over ${entry.trial}, which does not pass when it is graded again.`);
}

/** Does what is still to do for one trial, and notes it in its entry. False if there is nothing new. */
async function settle(trial: BlindTrial, context: Context): Promise<boolean> {
  const { instance, verification, executor, reviewer, fresh, onNotice, onProgress } = context;
  const { entry } = trial;
  const failing = failingNow(entry, gradedTests(verification));
  if (failing.length === 0 && !entry.confirmed) {
    await confirm(trial, context);
    return true;
  }
  const kept = fresh ? [] : entry.causes;
  const open = uncovered(failing, kept);
  if (!reviewer || open.length === 0) return false;
  onProgress?.(instance.id, `reviewing ${entry.trial}`);
  const asked = await review(instance, trial, open, reviewer, executor);
  if ('value' in asked) entry.causes = [...kept, ...asked.value];
  else onNotice?.(`${instance.id}: the review of ${entry.trial} does not count. ${asked.problem}`);
  return 'value' in asked;
}

/** Adds the runs' blind trials to those on record, and has their failures reviewed. With neither, it stores nothing. */
export async function checkSolvable(
  instance: Instance,
  executor: LocalExecutor,
  options: SolvableOptions,
): Promise<void> {
  const { runs, store, onNotice, onFailure } = options;
  const entries = new Map((await readLedger(instance)).map((entry) => [entry.key, entry]));
  const gathered = await gather(instance, runs, entries);
  const reasons = gathered.passedOver;
  if (entries.size + gathered.blind.length === 0) return tellPassedOver(instance.id, reasons, options);
  // A run may be named beside an earlier copy of itself.
  const blind = distinct(gathered.blind, ({ entry }) => entry.key);
  merge(entries, { ...gathered, blind });

  const verification = await verificationOf(instance, executor, options);
  if (typeof verification === 'string') {
    tellPassedOver(instance.id, reasons, options);
    return store({ ...untried(), basis: 'unreviewed', unchecked: verification });
  }
  const demands = { graded: gradedTests(verification), changed: verification.changed };
  const isScorable = (entry: Entry): boolean => canBeScored(entry, demands.graded);
  const unscorable = [...entries.values()].filter((entry) => !isScorable(entry));
  tellPassedOver(instance.id, [...reasons, ...unscorable.map(() => 'not graded on every present test')], options);

  const write = async (): Promise<void> => {
    if (runs.length > 0) await saveLedger(instance, [...entries.values()], onNotice);
    await store(decide([...entries.values()], demands));
  };
  let writing = write();
  await writing;
  const context = { ...options, instance, verification, executor, entries };
  await mapLimited(blind, executor.concurrency, async (trial) => {
    if (!isScorable(trial.entry)) return;
    const changed = await settle(trial, context).catch((error: unknown) => {
      if (!(error instanceof InfrastructureError) || executor.signal.aborted || !onFailure) throw error;
      onNotice?.(`${instance.id}: ${trial.entry.trial} is left as it was: ${error.message}`);
      onFailure(error);
    });
    if (!changed) return;
    // One at a time, or an earlier state could land last.
    writing = writing.then(write);
    await writing;
  });
}
