import { failed, type TestResult, UNFINISHED } from '../result.ts';
import { foldAssertions, genuineTests, isBare } from './assertions.ts';
import { type Block, isShort, type TapTest } from './tree.ts';

/** Told by how the stream starts, so that a run that crashed gets the ids of one that did not. */
export function isTape({ versioned, planFirst, tests }: Block): boolean {
  const first = tests.find(({ number }) => number !== undefined);
  const commented = (tests[0]?.comments.length ?? 0) > 0;
  return Boolean(versioned && !planFirst && commented && first && !first.dashed && isBare(first));
}

/** tape prints a test's name as a comment, and then a point for each assertion. */
export function tapeResults(stream: Block): TestResult[] {
  const genuine = new Set(genuineTests(stream));
  const groups: { name: string; assertions: TapTest[] }[] = [];
  const open = (comments: string[]): void => {
    for (const name of comments) groups.push({ name, assertions: [] });
  };
  for (const test of stream.tests) {
    open(test.comments);
    if (genuine.has(test)) groups.at(-1)?.assertions.push(test);
  }
  open(stream.comments);
  const interrupted = isShort(stream) ? groups.at(-1) : undefined;
  return groups.flatMap((group): TestResult[] => {
    const [, marked, name = ''] = /^(SKIP |TODO )?(.*)$/s.exec(group.name) ?? [];
    const outcome = foldAssertions(group.assertions);
    if (marked) return [{ names: [name], status: 'skipped' }];
    if (group === interrupted && outcome.status !== 'failed') return [{ names: [name], ...failed(UNFINISHED) }];
    return group.assertions.length > 0 ? [{ names: [name], ...outcome }] : [];
  });
}
