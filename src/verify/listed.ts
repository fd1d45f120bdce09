import { firstFew } from '../common/text.ts';
import { cellKey } from '../instance/cells.ts';
import type { Evaluation } from '../instance/evaluation.ts';
import type { Manifest } from '../instance/manifest.ts';
import { decide, type Findings, type Question } from './verdict.ts';

/** The parts of a test's name, however a runner joins them. Parameters stay one part. */
function wordsOf(name: string): string[] {
  const unittest = /^(\w+) \(([\w.]+?)(?:\.\1)?\)$/.exec(name);
  if (unittest) return wordsOf(`${unittest[2]}.${unittest[1]}`);
  const [, path = '', parameters] = /^([^[]*)(\[.*)?$/s.exec(name) ?? [];
  const words = path.replace(/\.py(?=::|$)|\(\)$/g, '').split(/[\s:/.#>›]+/);
  return [...words, parameters ?? ''].filter(Boolean);
}

function suffixesOf(name: string): string[] {
  return wordsOf(name).map((_, start, words) => words.slice(start).join(' '));
}

function indexBy(ids: readonly string[], keysOf: (name: string) => string[]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const id of ids) {
    for (const key of keysOf(id.slice(id.indexOf('::') + 2))) index.get(key)?.push(id) ?? index.set(key, [id]);
  }
  return index;
}

/** Gives the ids that a listed name stands for: the very test, those that end as it does, or all of a file or class. */
export function listedMatcher(ids: readonly string[]): (listed: string) => string[] {
  const exact = indexBy(ids, (name) => [name]);
  const byEnd = indexBy(ids, suffixesOf);
  const byPlace = indexBy(ids, (name) => (name.includes('::') ? suffixesOf(name.slice(0, name.indexOf('::'))) : []));
  // SWE-bench cuts many names off at a space inside their parameters.
  const byCutEnd = indexBy(ids, (name) => (/\[.*\s/.test(name) ? suffixesOf(name.replace(/(\[\S*)\s.*/s, '$1')) : []));
  return (listed) => {
    const key = wordsOf(listed).join(' ');
    return exact.get(listed) ?? byEnd.get(key) ?? byCutEnd.get(key) ?? byPlace.get(key) ?? [];
  };
}

/** As `decide`, over the listed tests alone. It is no longer the benchmark's task if a FAIL_TO_PASS test is lost. */
export function decideListed(
  question: Question,
  runs: ReadonlyMap<string, readonly Evaluation[]>,
  { failToPass, passToPass }: NonNullable<Manifest['graded']>,
): Findings {
  const solved = runs.get(cellKey(question.changed)) ?? [];
  const match = listedMatcher([...new Set(solved.flatMap(({ tests }) => Object.keys(tests)))]);
  const listed = new Set([...failToPass, ...passToPass].flatMap(match));
  const narrow = (run: Evaluation): Evaluation => ({
    ...run,
    tests: Object.fromEntries(Object.entries(run.tests).filter(([id]) => listed.has(id))),
  });
  const narrowed = new Map([...runs].map(([cell, repeats]) => [cell, repeats.map(narrow)]));
  const findings = decide(question, (patched) => narrowed.get(cellKey(patched)) ?? []);
  if (findings.verdict === 'broken-reference') return findings;

  const never = (name: string, statuses: readonly string[]): boolean =>
    !match(name).some((id) => solved.some(({ tests }) => statuses.includes(tests[id]?.status ?? '')));
  // SWE-bench counts an expected failure as a pass, where we count it as skipped.
  const lost = failToPass.filter((name) => never(name, ['passed', 'skipped']));
  if (lost.length > 0) {
    const reason = `With all patches, these tests of graded.failToPass fail or are absent: ${firstFew(lost, 5)}.`;
    return { ...findings, verdict: 'broken-reference', reason };
  }
  const ungraded = [...failToPass, ...passToPass].filter((name) => never(name, ['passed']));
  const warning = `These listed tests do not pass with all patches here, so they are not graded: ${firstFew(ungraded, 5)}.`;
  return { ...findings, warnings: [...findings.warnings, ...(ungraded.length > 0 ? [warning] : [])] };
}
