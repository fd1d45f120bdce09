import { InfrastructureError } from '../instance/errors.ts';
import { GRADER_VERSION } from '../instance/evaluation.ts';
import { codeDigestOf, type Instance } from '../instance/instance.ts';
import { gradedTests, type Verification } from '../instance/verification.ts';
import type { Executor } from '../jobs/executor.ts';
import { readStoredVerification, saveBeside, VERIFICATION_FILE } from '../store/instances.ts';
import { describeDrift, driftBetween } from './drift.ts';
import { withEarlierTries } from './tries.ts';
import { errorVerification, type VerifyOptions, verifyInstance } from './verify.ts';

export interface StoreOptions extends VerifyOptions {
  onNotice?: (text: string) => void;
}

/** The instance's own verification, unless it is missing, damaged, or of other files. */
export async function readVerification(instance: Instance): Promise<Verification | undefined> {
  const stored = await readStoredVerification(instance.dir);
  return stored?.digest === instance.digest ? stored : undefined;
}

/** A broken reference has no graded tests, so it hands on those of the verification before it. */
function withDrift(verification: Verification, earlier: Verification | undefined): Verification {
  const before = earlier?.verdict === 'broken-reference' ? earlier.drift?.dropped : earlier && gradedTests(earlier);
  // To waive a test, or to take that back, is no drift.
  const waived = { ...earlier?.waived, ...verification.waived };
  const unwaived = (ids: string[]): string[] => ids.filter((id) => !Object.hasOwn(waived, id));
  const drift = before?.length ? driftBetween(unwaived(before), unwaived(gradedTests(verification))) : undefined;
  return drift ? { ...verification, drift } : verification;
}

/** An `error` says nothing about the instance, so it never replaces what is stored. */
export async function saveVerification(
  instance: Instance,
  verification: Verification,
  onNotice?: (text: string) => void,
): Promise<void> {
  if (verification.verdict !== 'error') await saveBeside(instance, VERIFICATION_FILE, verification, onNotice);
}

/** Verifies again and saves. A one-repository solution that an agent once found still stands. */
export async function verifyAndSave(
  instance: Instance,
  executor: Executor,
  options: StoreOptions = {},
): Promise<Verification> {
  const earlier = await readStoredVerification(instance.dir);
  let verification = await verifyInstance(instance, executor, options);
  if (verification.verdict === 'error') return verification;
  verification = withDrift(verification, earlier);
  if (verification.drift) {
    const changed = `graded tests differ from those of its last verification. ${describeDrift(verification.drift)}`;
    options.onNotice?.(`${instance.id}: the ${changed}`);
    verification.warnings.push(`The ${changed}`);
  }
  try {
    if (earlier) verification = await withEarlierTries(instance, verification, earlier, executor);
  } catch (error) {
    if (error instanceof InfrastructureError) return errorVerification(instance, error.message, options);
    throw error;
  }
  await saveVerification(instance, verification, options.onNotice);
  return verification;
}

/** The stored verification if it is of these files, this grader and this environment; otherwise a new one. */
export async function currentVerification(
  instance: Instance,
  executor: Executor,
  options: StoreOptions = {},
): Promise<Verification> {
  const stored = await readVerification(instance);
  if (stored?.grader === GRADER_VERSION && stored.verdict !== 'error') {
    // Which tests pass can depend on the image or the machine.
    if (stored.environment?.key === (await executor.prepare(instance)).environment.key) return stored;
  }
  // After a new task or waiver, the same rule and repeats find their evaluations cached.
  const earlier = stored ?? (await readStoredVerification(instance.dir));
  const like = stored || instance.isDraft || earlier?.codeDigest === codeDigestOf(instance) ? earlier : undefined;
  return verifyAndSave(instance, executor, { rule: like?.rule, repeat: like?.repeat, ...options });
}
