import { firstFew } from '../common/text.ts';
import { InfrastructureError, InputError } from '../instance/errors.ts';
import { statusOf } from '../instance/evaluation.ts';
import { changedRepos, type Instance, referenceFor } from '../instance/instance.ts';
import type { Targets } from '../instance/pack.ts';
import { gradedTests, isKept, type Verification } from '../instance/verification.ts';
import type { Executor } from '../jobs/executor.ts';
import { sha256 } from '../store/files.ts';
import { currentVerification, readVerification, type StoreOptions, verifyAndSave } from '../verify/stored.ts';
import { referenceFault } from '../verify/verdict.ts';

const MAX_NAMED = 50;

/** The digest is the SHA-256 of the ids, sorted, each on a line. */
export function targetsOf({ tests }: Pick<Verification, 'tests'>): Targets {
  const ids = Object.keys(tests).filter((id) => tests[id]?.role === 'target');
  const lines = ids.sort().map((id) => `${id}\n`);
  return { count: ids.length, digest: sha256(lines.join('')) };
}

export function missesTargets({ targets }: Instance, verification: Verification): boolean {
  return targets !== undefined && isKept(verification.verdict) && targetsOf(verification).digest !== targets.digest;
}

/** The verification, or an `error` if it would grade other targets than the instance's row of the catalogue records. */
export function heldToTargets(instance: Instance, verification: Verification): Verification {
  const { id, targets } = instance;
  if (!targets || !missesTargets(instance, verification)) return verification;
  const found = targetsOf(verification);
  const reason =
    `as built here, ${id} has other target tests (${found.count}, digest ${found.digest}) ` +
    `than its row records (${targets.count}, digest ${targets.digest}). If you mend the cause, give --fresh`;
  // A digest cannot say which tests differ, and a warning often says why.
  return { ...verification, verdict: 'error', reason: [reason, ...verification.warnings].join('. Warning: ') };
}

/** A pack's tests are never chosen again. Its reference must pass every one of them here, or nothing is scored. */
async function frozenVerification(instance: Instance, executor: Executor): Promise<Verification> {
  const verification = await readVerification(instance);
  if (!verification) throw new InputError(`${instance.dir} has lost the verification that its pack gave it`);
  const { environment } = await executor.prepare(instance);
  const evaluation = await executor.evaluate({ instance, patches: referenceFor(changedRepos(instance)), repeat: 1 });
  const graded = gradedTests(verification);
  const lost = graded.filter((id) => statusOf(evaluation, id) !== 'passed');
  if (lost.length === 0) return { ...verification, environment };
  const named = lost.map((id) => `${id} (${statusOf(evaluation, id)})`);
  const fault = referenceFault([evaluation]);
  const packed = instance.frozen?.packed;
  const tools = Object.entries(packed?.toolchains ?? {}).map((tool) => tool.join(' '));
  const sentences = [
    `the reference loses ${lost.length} of its ${graded.length} graded tests here: ${firstFew(named, MAX_NAMED)}.`,
    fault && `With it, ${fault.summary}.`,
    packed && `It passed them in the ${packed.sandbox} sandbox on ${[packed.machine, ...tools].join(', ')}.`,
  ];
  throw new InfrastructureError(sentences.filter(Boolean).join(' '), { lasting: true });
}

/** What an instance's trials are scored by on this machine. */
export async function scoringVerification(
  instance: Instance,
  executor: Executor,
  options: StoreOptions = {},
): Promise<Verification> {
  if (instance.frozen) return frozenVerification(instance, executor);
  // One that missed its row's targets is made again, so that `--fresh` sees a machine that has been mended.
  const stored = await readVerification(instance);
  const verify = stored && missesTargets(instance, stored) ? verifyAndSave : currentVerification;
  return heldToTargets(instance, await verify(instance, executor, options));
}
