import { firstFew } from '../common/text.ts';
import { cellKey } from '../instance/cells.ts';
import { type Evaluation, EXPECTED_FAILURE, type TestOutcome } from '../instance/evaluation.ts';
import type { Manifest, Suite } from '../instance/manifest.ts';
import { gradedTests } from '../instance/verification.ts';
import { listedMatcher } from './listed-names.ts';
import { decide, type Findings, type Question } from './verdict.ts';

type Lists = NonNullable<Manifest['graded']>;

/** As `decide`, over the listed tests alone. */
export function decideListed(
  question: Question,
  runs: ReadonlyMap<string, readonly Evaluation[]>,
  lists: Lists,
  suites: readonly Suite[],
): Findings {
  const solved = runs.get(cellKey(question.changed)) ?? [];
  const match = listedMatcher([...new Set(solved.flatMap(({ tests }) => Object.keys(tests)))], suites);
  const ids = new Map([...lists.failToPass, ...lists.passToPass].map((name) => [name, match(name)]));
  const listed = new Set([...ids.values()].flat());
  const narrow = (run: Evaluation): Evaluation => ({
    ...run,
    tests: Object.fromEntries(Object.entries(run.tests).filter(([id]) => listed.has(id))),
  });
  const narrowed = new Map([...runs].map(([cell, repeats]) => [cell, repeats.map(narrow)]));
  const findings = decide(question, (patched) => narrowed.get(cellKey(patched)) ?? []);
  if (findings.verdict === 'broken-reference') return findings;
  // A waived test is no loss, and neither is a name that stands for no other.
  for (const [name, own] of ids) {
    const left = own.filter((id) => !question.waived?.includes(id));
    if (left.length === 0 && own.length > 0) ids.delete(name);
    else ids.set(name, left);
  }
  return withLosses(findings, { ...lists, failToPass: lists.failToPass.filter((name) => ids.has(name)) }, ids, solved);
}

/** Says where the tests do otherwise than the lists claim. Without a FAIL_TO_PASS test it is another task. */
function withLosses(
  findings: Findings,
  { failToPass }: Lists,
  ids: ReadonlyMap<string, readonly string[]>,
  solved: readonly Evaluation[],
): Findings {
  const idsOf = (name: string): readonly string[] => ids.get(name) ?? [];
  const outcomesOf = (id: string): TestOutcome[] => solved.flatMap(({ tests }) => tests[id] ?? []);
  const hasTarget = (name: string): boolean => idsOf(name).some((id) => findings.tests[id]?.role === 'target');
  // SWE-bench counts an expected failure as a pass, where we count it as skipped.
  const holds = (id: string): boolean =>
    outcomesOf(id).some(({ status, message }) =>
      status === 'skipped' ? message === EXPECTED_FAILURE : status === 'passed',
    );
  const fails = (id: string): boolean => outcomesOf(id).every(({ status }) => status === 'failed');

  const lost = failToPass.filter((name) => !hasTarget(name) && (!idsOf(name).some(holds) || idsOf(name).some(fails)));
  if (lost.length > 0) {
    const state = (name: string): string =>
      idsOf(name).length === 0 ? 'absent' : idsOf(name).some(fails) ? 'failed' : 'skipped';
    const named = lost.map((name) => `${name} (${state(name)})`);
    const reason = `With all patches, these tests of graded.failToPass do not pass: ${firstFew(named, 5)}.`;
    return { ...findings, verdict: 'broken-reference', reason };
  }

  const graded = new Set(gradedTests(findings));
  const isGraded = (name: string): boolean => idsOf(name).some((id) => graded.has(id));
  const ungraded = [...ids].flatMap(([name, own]) => (isGraded(name) ? own.filter((id) => !graded.has(id)) : name));
  const idle = failToPass.filter((name) => isGraded(name) && !hasTarget(name));
  const warning = (text: string, names: readonly string[]): string[] =>
    names.length > 0 ? [`${text}: ${firstFew([...new Set(names)], 5)}.`] : [];
  const warnings = [
    ...findings.warnings,
    ...warning('These listed tests do not pass in every run with all patches here, so they are not graded', ungraded),
    ...warning('These tests of graded.failToPass pass with no patch here, so they show nothing of the change', idle),
  ];
  return { ...findings, warnings };
}
