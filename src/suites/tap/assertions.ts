import type { TestOutcome } from '../../instance/evaluation.ts';
import { failed } from '../result.ts';
import type { Block, TapTest } from './tree.ts';

const BOOKKEEPING = /^(?:duration_ms|type|failureType):/;

/** A top-level value of the YAML block, if it fits on its line. */
export function diagnostic(test: TapTest, key: string): string | undefined {
  const line = test.diagnostics.find((candidate) => candidate.startsWith(`${key}:`));
  return line
    ?.slice(key.length + 1)
    .trim()
    .replace(/^['"]|['"]$/g, '');
}

export function explain(test: TapTest): string {
  return test.diagnostics.filter((line) => !BOOKKEEPING.test(line)).join('\n');
}

/** A point on its own: an assertion, or a test in a dialect without subtests. */
export function isBare(test: TapTest): boolean {
  return !test.announced && !test.timed && !test.inner;
}

/** The outcome of the test that made these assertions. */
export function foldAssertions(assertions: TapTest[]): TestOutcome {
  const failures = assertions.filter(({ ok, skip }) => !ok && !skip);
  if (failures.length > 0) return failed(failures.map((test) => `${test.name}\n${explain(test)}`).join('\n'));
  return { status: assertions.length > 0 && assertions.every(({ skip }) => skip) ? 'skipped' : 'passed' };
}

/** Without the passes that the code under test logged, as far as their numbers give them away. */
export function genuineTests({ tests, plan }: Block): TapTest[] {
  const numbers = tally(tests.map(({ number }) => number));
  const surplus = plan === undefined || tests.length > plan;
  return tests.filter((test) => {
    if (!test.ok || !isBare(test)) return true;
    if (test.number === undefined) return numbers.size === 1 || !surplus;
    return test.number <= (plan ?? tests.length) && (numbers.get(test.number) === 1 || !surplus);
  });
}

export function tally<T>(values: T[]): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}
