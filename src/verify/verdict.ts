import { firstFew } from '../common/text.ts';
import { planCells, without } from '../instance/cells.ts';
import { type Evaluation, suiteOf } from '../instance/evaluation.ts';
import type { Kind } from '../instance/manifest.ts';
import { type Cell, isJoining, type Rule, type TestRole, type Verification } from '../instance/verification.ts';
import { type Fault, faultsOf } from './faults.ts';
import { didNotLoad, missedInSome, ranAndFailed } from './reach.ts';
import { assignRoles, connectedGroups, type Matrix, passesIn } from './roles.ts';

export type Findings = Pick<
  Verification,
  'verdict' | 'reason' | 'join' | 'sufficient' | 'redundant' | 'flaky' | 'cells' | 'tests' | 'warnings'
>;

export interface Question {
  kind: Kind;
  rule: Rule;
  changed: readonly string[];
  /** The ids of tests that the verdict is decided without. */
  waived?: readonly string[];
  /** By suite, the repository whose tests it runs. */
  homes?: ReadonlyMap<string, string>;
}

type Join = NonNullable<Findings['join']>;

const BASES: Record<Join, string> = {
  failed: 'tests that ran and failed',
  compilation:
    'tests that were never reached, since they do not compile or load without a patch, which is weaker evidence',
  unreached: 'tests that were never reached, which is weaker evidence',
};

export const NO_FINDINGS = { sufficient: [], redundant: [], flaky: [], cells: [], tests: {}, warnings: [] };

function list(items: readonly string[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** What breaks the reference, if anything. One bad run among several decides nothing. */
export function referenceFault(runs: readonly Evaluation[]): Fault | undefined {
  const faults = runs.flatMap((run) => faultsOf(run).find(({ breaking }) => breaking) ?? []);
  return faults.length >= Math.min(2, runs.length) ? faults[0] : undefined;
}

/** Where the reference is broken, only the cell with all patches is read. */
export function decide(question: Question, matrix: Matrix): Findings {
  const { changed } = question;
  const faultsIn = (patched: readonly string[]): string[] => [
    ...new Set(
      matrix(patched)
        .flatMap(faultsOf)
        .map(({ summary }) => summary),
    ),
  ];
  const broken = referenceFault(matrix(changed));
  if (broken) {
    const cell = { patched: [...changed], targetsPassed: 0, guardsPassed: 0, solves: false, faults: faultsIn(changed) };
    const reason = `With all patches, ${broken.summary}.\n${broken.detail.trim()}`.trim();
    return { ...NO_FINDINGS, verdict: 'broken-reference', reason, cells: [cell] };
  }

  const tests = assignRoles(changed, matrix, question.waived);
  const withRole = (role: TestRole['role']): string[] => Object.keys(tests).filter((id) => tests[id]?.role === role);
  const [targets, guards] = [withRole('target'), withRole('guard')];
  const cellOf = (patched: string[]): Cell => {
    const passed = (ids: string[]): number => ids.filter((id) => passesIn(matrix, patched, id)).length;
    const [targetsPassed, guardsPassed] = [passed(targets), passed(guards)];
    const solves = targets.length > 0 && targetsPassed === targets.length && guardsPassed === guards.length;
    return { patched, targetsPassed, guardsPassed, solves, faults: faultsIn(patched) };
  };
  const facts = {
    sufficient: changed.filter((repo) => cellOf([repo]).solves).sort(),
    redundant: changed.filter((repo) => cellOf(without(changed, repo)).solves).sort(),
    flaky: withRole('flaky'),
    cells: planCells(changed).map(cellOf),
    tests,
  };
  const warnings = faultsIn(changed).map((fault) => `With all patches, ${fault} in at least one run.`);
  const missed = missedInSome(matrix(changed));
  if (missed.length > 0) {
    warnings.push(`With all patches, a run did not reach these, so the other runs judge them: ${firstFew(missed)}.`);
  }
  const unreached = withRole('never-passes').filter((id) => matrix(changed)[0]?.tests[id]?.unreached);
  if (unreached.length > 0) {
    warnings.push(
      `Even with all patches these do not load, compile or start, so they show nothing: ${firstFew(unreached)}.`,
    );
  }
  return { ...verdictOf(question, facts, targets.length, matrix), warnings, ...facts };
}

function verdictOf(
  question: Question,
  { tests, sufficient, redundant }: Pick<Findings, 'tests' | 'sufficient' | 'redundant'>,
  targets: number,
  matrix: Matrix,
): Pick<Findings, 'verdict' | 'reason' | 'join'> {
  const { kind, rule, changed } = question;
  if (targets === 0)
    return { verdict: 'no-target-tests', reason: 'No test goes from not passing to passing with the reference.' };
  if (kind !== 'coordinated')
    return { verdict: 'valid', reason: `The reference makes ${count(targets, 'test')} pass.` };
  if (changed.length === 1) return { verdict: 'single-repo', reason: `Only ${changed[0]} is changed.` };
  if (sufficient.length > 0) {
    return { verdict: 'single-repo', reason: `The patch to ${sufficient.join(' or ')} alone passes every test.` };
  }
  if (rule === 'crossswe') return { verdict: 'valid', reason: "No single repository's patch passes every test." };
  if (redundant.length > 0) {
    return { verdict: 'redundant-repo', reason: `Every test passes without the patch to ${redundant.join(' or ')}.` };
  }
  const joining = Object.values(tests).filter(isJoining);
  const groups = connectedGroups(changed, joining);
  if (groups.length > 1) {
    const parts = list(groups.map((group) => group.join(' + ')));
    return {
      verdict: 'independent',
      reason: `Every patch is needed, but no test joins ${parts}: they are separate changes.`,
    };
  }
  const join = joinOf(question, tests, matrix);
  const verb = joining.length === 1 ? 'joins' : 'join';
  return {
    verdict: 'joint',
    reason: `Every patch is needed, and ${count(joining.length, 'test')} ${verb} ${list(changed)}; the join rests on ${BASES[join]}.`,
    join,
  };
}

function joinOf({ changed, homes }: Question, tests: Findings['tests'], matrix: Matrix): Join {
  const joining = Object.entries(tests).filter(([, role]) => isJoining(role));
  const connect = (chosen: typeof joining): boolean =>
    connectedGroups(
      changed,
      chosen.map(([, role]) => role),
    ).length === 1;
  if (connect(joining.filter(([, { evidence }]) => evidence === 'failed'))) return 'failed';
  const lacksCode = ([id, { needs }]: (typeof joining)[number]): boolean => {
    const lacking = (repo: string): readonly Evaluation[] => matrix(without(changed, repo));
    const siblings = needs.filter((repo) => repo !== homes?.get(suiteOf(id)));
    // A test of a new function cannot compile without its own repository's patch, but may still be seen to need the others.
    const isShown = siblings.some((repo) => lacking(repo).some((run) => ranAndFailed(run, id)));
    return (isShown ? siblings : needs).some((repo) => lacking(repo).every((run) => didNotLoad(run, id)));
  };
  return connect(joining.filter((test) => !lacksCode(test))) ? 'unreached' : 'compilation';
}
