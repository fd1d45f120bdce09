import { type Evaluation, placeOf, suiteOf } from '../instance/evaluation.ts';
import { UNFINISHED } from '../suites/result.ts';
import { passedIn } from './doubts.ts';
import { faultsOf } from './faults.ts';

/**
 * Tells whether a run has nothing to say of a test, because something else went wrong first. A test that is merely
 * absent from a sound run was not missed: its name may be a random one.
 */
export function missedBy(run: Evaluation, repeats: readonly Evaluation[]): (test: string) => boolean {
  const faults = faultsOf(run).filter(({ breaking }) => breaking);
  const unsound = faults.some(({ suite }) => suite === undefined);
  const interrupted = new Set(faults.flatMap(({ suite }) => suite ?? []));
  // A file or a hook that failed in this run, and not in all.
  for (const [id, { unreached }] of Object.entries(run.tests)) {
    if (unreached && repeats.some(({ tests }) => !tests[id]?.unreached)) interrupted.add(suiteOf(id));
  }
  for (const { name, problem } of run.suites) {
    if (problem && repeats.some(({ suites }) => suites.some((it) => it.name === name && !it.problem)))
      interrupted.add(name);
  }
  return (test) => {
    const outcome = run.tests[test];
    if (outcome?.status === 'passed') return false;
    if (unsound || outcome?.unreached) return true;
    return interrupted.has(suiteOf(test)) && (!outcome || Boolean(outcome.message?.includes(UNFINISHED)));
  };
}

/** The tests that pass in one repeat and were missed by another. */
export function missedInSome(repeats: readonly Evaluation[]): string[] {
  const missed = repeats.map((run) => missedBy(run, repeats));
  return passedIn(repeats)
    .filter((id) => missed.some((isMissed) => isMissed(id)))
    .sort();
}

/** Whether a test's code was never there to run. One that was skipped, or cut off by another's end, did load. */
export function didNotLoad(run: Evaluation, test: string): boolean {
  const suite = run.suites.find(({ name }) => name === suiteOf(test));
  if (Object.hasOwn(run.tests, test) || suite?.timedOut) return false;
  const neighbours = Object.entries(run.tests).filter(
    ([id]) => suiteOf(id) === suiteOf(test) && (placeOf(id) === placeOf(test) || test.split('::').length === 2),
  );
  return neighbours.every(([, { unreached }]) => unreached);
}

/** With its server down every test of a client fails, whatever it asks, so that does not count. */
export function ranAndFailed({ tests, services }: Evaluation, test: string): boolean {
  return tests[test]?.status === 'failed' && !tests[test].unreached && services.every(({ ok }) => ok);
}
