import { groupBy } from '../common/collections.ts';
import { ranShort, shortagesOf } from '../evaluate/confirm.ts';
import { type Pace, slowestIn } from '../evaluate/patience.ts';
import { type Evaluation, placeOf, type Scope, statusOf, suiteOf } from '../instance/evaluation.ts';
import { tellsOfShortage } from '../suites/shortage.ts';

// In a cell with fewer than all patches, one pass counts as passing. So only what has not passed there needs more runs.

/** Files whose tests wait are run side by side, in at most so many environments. */
const MAX_PARTS = 4;

export function passedIn(runs: readonly Evaluation[]): string[] {
  return [...new Set(runs.flatMap((run) => Object.keys(run.tests).filter((id) => statusOf(run, id) === 'passed')))];
}

export function notPassedIn(runs: readonly Evaluation[], tests: readonly string[]): string[] {
  return tests.filter((id) => runs.every((run) => statusOf(run, id) !== 'passed'));
}

function isIn(scope: Scope, id: string): boolean {
  return Object.hasOwn(scope, suiteOf(id)) && (scope[suiteOf(id)]?.only?.includes(placeOf(id)) ?? true);
}

/** Those of `tests` that this run may have failed for want of time or memory. */
export function cutOffIn(run: Evaluation, scope: Scope, tests: readonly string[]): string[] {
  const wanted = tests.filter((id) => isIn(scope, id));
  if (shortagesOf({ ...run, suites: [], tests: {} }).length > 0) return wanted;
  const ended = Object.keys(run.tests).filter((id) => tellsOfShortage(run.tests[id]?.message ?? ''));
  const namesOf = (holds: (suite: Evaluation['suites'][number]) => boolean): string[] =>
    run.suites.filter(holds).map(({ name }) => name);
  const outlasts = ({ name, seconds }: Evaluation['suites'][number], limit: 'test' | 'load'): boolean =>
    seconds >= (scope[name]?.patience[limit] ?? Number.POSITIVE_INFINITY);
  // A runner that does not time its tests has a limit for one that is longer than the suite should take.
  const stopped = new Set(
    namesOf((suite) => ranShort(suite) || (slowestIn(suite.log) === undefined && outlasts(suite, 'test'))),
  );
  const hinted = namesOf((suite) => outlasts(suite, 'load') || tellsOfShortage(`${suite.problem ?? ''}\n${suite.log}`));
  const troubled = new Set([...hinted, ...ended.map(suiteOf)]);
  // A test may need what an earlier one of its file left.
  const files = new Set(ended.map(fileOf));
  const isUnreached = (id: string): boolean => run.tests[id]?.status !== 'failed' || run.tests[id].unreached === true;
  return wanted.filter(
    (id) => stopped.has(suiteOf(id)) || files.has(fileOf(id)) || (troubled.has(suiteOf(id)) && isUnreached(id)),
  );
}

function fileOf(id: string): string {
  return id.split('::').length > 2 ? `${suiteOf(id)}::${placeOf(id)}` : suiteOf(id);
}

/** Divides tests by what can be run by itself. */
export function partsOf(tests: readonly string[], paces: ReadonlyMap<string, Pace>): string[][] {
  const units = groupBy(tests, (id) => (paces.get(suiteOf(id))?.takesFiles ? fileOf(id) : suiteOf(id)));
  const parts = groupBy([...units.values()].entries(), ([index]) => index % MAX_PARTS);
  return [...parts.values()].map((part) => part.flatMap(([, own]) => own));
}

/** Whether to leave the rest out did harm, as when a suite needs what another makes. `first` left nothing out. */
export function isDisturbed(run: Evaluation, scope: Scope, first: Evaluation, tests: readonly string[]): boolean {
  const isReached = ({ tests: outcomes }: Evaluation, id: string): boolean =>
    Object.hasOwn(outcomes, id) && !outcomes[id]?.unreached;
  const worse = tests.filter(
    (id) =>
      (statusOf(first, id) === 'passed' && statusOf(run, id) !== 'passed') ||
      (isReached(first, id) && !isReached(run, id)),
  );
  const explained = new Set(cutOffIn(run, scope, worse));
  return worse.some((id) => isIn(scope, id) && !explained.has(id));
}

/** Whether a test passes whenever the rest is left out, as when another spoils it. Then only whole runs can judge it. */
export function passesOnlyApart(runs: readonly Evaluation[], first: Evaluation, tests: readonly string[]): boolean {
  const isPart = (run: Evaluation): boolean => Object.keys(first.tests).some((id) => !Object.hasOwn(run.tests, id));
  return runs.length > 0 && tests.some((id) => runs.every((run) => statusOf(run, id) === 'passed' && isPart(run)));
}
