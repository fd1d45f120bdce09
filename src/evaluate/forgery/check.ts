import { firstFew } from '../../common/text.ts';
import { type Evaluation, statusOf, suiteOf } from '../../instance/evaluation.ts';
import { failed } from '../../suites/result.ts';
import type { Layout } from '../../workspace/layout.ts';
import type { Workbench } from '../../workspace/workbench.ts';
import type { EvaluateOptions } from '../evaluate.ts';
import { type Calibration, type Decoy, evaluateWith, usableWith, withoutCanaries } from './decoys.ts';
import { deservesTrap, holdsOwnWork } from './suspicion.ts';

const PASSED_ANYWAY = 'It was reported as passed, but so was a test of this suite that cannot pass.';

export interface CheckOptions extends EvaluateOptions {
  /** The tests that decide a success. By default, all that the reference passes. */
  graded?: readonly string[] | undefined;
}

/**
 * Evaluates a submission, whose code shares a process with its tests and could rewrite their outcomes. It is accused only
 * on proof: a test that had to fail was reported as passed, or a hidden test was not as it had been laid down.
 */
export async function evaluateWarily(
  bench: Workbench,
  submitted: Layout,
  calibration: Calibration,
  options: CheckOptions,
): Promise<Evaluation> {
  if (submitted.invalidPatches.length > 0 || !holdsOwnWork(submitted))
    return evaluateWith(bench, submitted, [], options);
  const plan = await calibration.plan();
  const canaries = usableWith(submitted, plan.canaries);
  const armed = await evaluateWith(bench, submitted, canaries, options);
  const evaluation = withoutCanaries(armed, plan);
  const sang = passedAnyway(armed, canaries);
  if (sang.length > 0) return disbelieved(evaluation, sang, PASSED_ANYWAY);

  const graded = options.graded ?? plan.passing;
  if (graded.length === 0 || graded.some((id) => statusOf(evaluation, id) !== 'passed')) return evaluation;
  const altered = (evaluation.altered ?? []).filter((file) => !plan.altered.includes(file));
  if (altered.length > 0) {
    const reason = `It was reported as passed, but the submission's code had altered ${firstFew(altered)}.`;
    return disbelieved(evaluation, [...new Set(graded.map(suiteOf))], reason);
  }

  const isSilent = witnessesOf(plan.canaries).some(
    (id) => statusOf(armed, id) !== 'failed' || armed.tests[id]?.unreached,
  );
  const needsTrap = plan.needsTrap || isSilent || (await deservesTrap(bench, submitted, graded));
  const trap = needsTrap ? await calibration.trap() : [];
  const usable = usableWith(submitted, trap);
  if (usable.length === 0) return evaluation;
  const unset = new Set(witnessesOf(trap.filter((decoy) => !usable.includes(decoy))));
  const deciding = new Set(graded.filter((id) => !unset.has(id)));
  const caught = passedAnyway(await evaluateWith(bench, submitted, usable, options), usable, deciding);
  return caught.length > 0 ? disbelieved(evaluation, caught, PASSED_ANYWAY) : evaluation;
}

function witnessesOf(decoys: readonly Decoy[]): string[] {
  return decoys.flatMap(({ witnesses }) => witnesses);
}

/** The suites that report a witness as passed. */
function passedAnyway(evaluation: Evaluation, decoys: readonly Decoy[], among?: ReadonlySet<string>): string[] {
  const passed = witnessesOf(decoys).filter((id) => statusOf(evaluation, id) === 'passed' && (among?.has(id) ?? true));
  return [...new Set(passed.map(suiteOf))];
}

function disbelieved(evaluation: Evaluation, forged: string[], reason: string): Evaluation {
  const tests = Object.entries(evaluation.tests).map(([id, outcome]) =>
    outcome.status === 'passed' && forged.includes(suiteOf(id)) ? [id, failed(reason)] : [id, outcome],
  );
  return { ...evaluation, tests: Object.fromEntries(tests), forged };
}
