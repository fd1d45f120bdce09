import { without } from '../instance/cells.ts';
import type { Evaluation } from '../instance/evaluation.ts';
import type { TestRole } from '../instance/verification.ts';
import { missedBy, ranAndFailed } from './reach.ts';

/** The repeats of the cell with these patches. */
export type Matrix = (patched: readonly string[]) => readonly Evaluation[];

/** Outside the cell with all patches one pass counts, so that a flake can never make a patch look necessary. */
export function passesIn(matrix: Matrix, patched: readonly string[], test: string): boolean {
  return matrix(patched).some(({ tests }) => tests[test]?.status === 'passed');
}

export function assignRoles(
  changed: readonly string[],
  matrix: Matrix,
  waived: readonly string[] = [],
): Record<string, TestRole> {
  const ids = new Set([...matrix(changed), ...matrix([])].flatMap(({ tests }) => Object.keys(tests)));
  const isSteady = steadyIn(matrix(changed));
  const role = (id: string): TestRole =>
    waived.includes(id) ? { role: 'waived', needs: [], joins: [] } : roleOf(id, changed, matrix, isSteady(id));
  return Object.fromEntries([...ids].sort().map((id) => [id, role(id)]));
}

/** A steady test passes in every repeat that reached it, and not in just one of several. */
function steadyIn(repeats: readonly Evaluation[]): (id: string) => boolean {
  const runs = repeats.map((run) => ({ run, isMissed: missedBy(run, repeats) }));
  return (id) => {
    const reached = runs.filter(({ isMissed }) => !isMissed(id));
    return reached.length >= Math.min(2, runs.length) && reached.every(({ run }) => run.tests[id]?.status === 'passed');
  };
}

function roleOf(id: string, changed: readonly string[], matrix: Matrix, steady: boolean): TestRole {
  const passes = (patched: readonly string[]): boolean => passesIn(matrix, patched, id);
  if (!passes(changed)) return { role: passes([]) ? 'regressed' : 'never-passes', needs: [], joins: [] };
  if (!steady) return { role: 'flaky', needs: [], joins: [] };

  const role = passes([]) ? 'guard' : 'target';
  const needs = changed.filter((repo) => !passes(without(changed, repo)));
  let joins = needs;
  if (role === 'guard' && needs.length > 0) {
    const breakers = changed.filter((repo) => !passes([repo]));
    joins = changed.filter((repo) => breakers.length === 0 || needs.includes(repo) || breakers.includes(repo));
  }
  const sorted = { needs: needs.toSorted(), joins: joins.toSorted() };
  if (joins.length < 2) return { role, ...sorted };
  const isShown = (repo: string): boolean => matrix(without(changed, repo)).some((run) => ranAndFailed(run, id));
  return { role, ...sorted, evidence: needs.every(isShown) ? 'failed' : 'unreached' };
}

/** The groups of repositories that these tests tie together. */
export function connectedGroups(changed: readonly string[], tests: readonly TestRole[]): string[][] {
  let groups = changed.map((repo) => [repo]);
  for (const { joins } of tests) {
    const tied = groups.filter((group) => group.some((repo) => joins.includes(repo)));
    if (tied.length > 1) groups = [tied.flat(), ...groups.filter((group) => !tied.includes(group))];
  }
  return groups;
}
