import fc from 'fast-check';
import { expect, it } from 'vitest';
import { planCells } from '../../src/instance/cells.ts';
import { decide } from '../../src/verify/verdict.ts';

const NAMES = ['a', 'b', 'c', 'd'];
const REPEATS = 2;

/** A test's outcome in each of the 2^n subsets (by bit mask) and each repeat. */
function worlds(n) {
  const masks = Array.from({ length: 2 ** n }, (_, mask) => mask);
  const steady = (passes) => masks.map((mask) => Array(REPEATS).fill(passes(mask) ? 'passed' : 'failed'));
  const subset = fc.nat(2 ** n - 1);
  const repo = fc.nat(n - 1).map((index) => 1 << index);
  const outcome = fc.constantFrom('passed', 'passed', 'failed', 'skipped', 'absent');
  const test = fc.oneof(
    { weight: 4, arbitrary: repo.map((bit) => steady((mask) => mask & bit)) },
    { weight: 2, arbitrary: subset.map((needed) => steady((mask) => (mask & needed) === needed)) },
    {
      weight: 2,
      arbitrary: fc.tuple(repo, repo).map(([breaks, mends]) => steady((mask) => !(mask & breaks) || mask & mends)),
    },
    {
      weight: 1,
      arbitrary: fc.tuple(...masks.map(() => fc.array(outcome, { minLength: REPEATS, maxLength: REPEATS }))),
    },
  );
  return fc.record({ n: fc.constant(n), tests: fc.array(test, { maxLength: 8 }) });
}

/** The rules as the manual states them, on bit masks, with connection checked by trying every way to cut. */
function bruteForce({ n, tests }) {
  const all = 2 ** n - 1;
  const bits = NAMES.slice(0, n).map((_, index) => 1 << index);
  const passes = (test, mask) => test[mask].includes('passed');
  const graded = tests.filter((test) => test[all].every((status) => status === 'passed'));
  const solves = (mask) => graded.every((test) => passes(test, mask));
  const where = (holds) => bits.filter(holds).reduce((sum, bit) => sum | bit, 0);
  const joins = graded.map((test) => {
    const needs = where((bit) => !passes(test, all & ~bit));
    if (!passes(test, 0) || needs === 0) return needs;
    return needs | (where((bit) => !passes(test, bit)) || all);
  });
  if (solves(0)) return 'no-target-tests';
  if (bits.some(solves)) return 'single-repo';
  if (bits.some((bit) => solves(all & ~bit))) return 'redundant-repo';
  for (let cut = 1; cut < all; cut++) if (!joins.some((join) => join & cut && join & ~cut)) return 'independent';
  return 'joint';
}

function matrixOf({ n, tests }) {
  const planned = planCells(NAMES.slice(0, n)).map(String);
  return (patched) => {
    if (!planned.includes(String(patched))) throw new Error(`the cell ${patched} is not in the plan`);
    const mask = patched.reduce((sum, name) => sum | (1 << NAMES.indexOf(name)), 0);
    return Array.from({ length: REPEATS }, (_, repeat) => {
      const outcomes = tests.map((test, index) => [`s::${index}`, { status: test[mask][repeat] }]);
      const present = Object.fromEntries(outcomes.filter(([, { status }]) => status !== 'absent'));
      return { invalidPatches: [], builds: [], services: [], suites: [], tests: present };
    });
  };
}

it.for([2, 3, 4])('agrees with brute force for %i repositories', (n) => {
  const seen = new Set();
  fc.assert(
    fc.property(worlds(n), (world) => {
      const expected = bruteForce(world);
      const verdictBy = (kind, rule) => decide({ kind, rule, changed: NAMES.slice(0, n) }, matrixOf(world)).verdict;
      seen.add(expected);
      expect(verdictBy('coordinated', 'lockstep')).toBe(expected);
      expect(verdictBy('coordinated', 'crossswe')).toBe(/^(no-target|single)/.test(expected) ? expected : 'valid');
      expect(verdictBy('single', 'lockstep')).toBe(expected === 'no-target-tests' ? expected : 'valid');
    }),
    { numRuns: 300 },
  );
  // With two repositories, a redundant patch means that the other suffices.
  expect(seen.size).toBe(n === 2 ? 4 : 5);
});

it('plans 4 cells for two repositories, and 2n + 2 beyond', () => {
  expect([1, 2, 3, 4].map((n) => planCells(NAMES.slice(0, n)).length)).toEqual([2, 4, 8, 10]);
});

it('does not call a reference broken on one bad run of three', () => {
  const run = (ok, passed) => ({
    invalidPatches: [],
    builds: [{ repo: 'a', ok, timedOut: false, log: '' }],
    services: [],
    suites: [],
    tests: { 's::t': { status: passed ? 'passed' : 'failed' } },
  });
  const verdictWith = (builds) =>
    decide({ kind: 'coordinated', rule: 'lockstep', changed: ['a', 'b'] }, (patched) =>
      builds.map((ok) => run(ok, patched.length === 2)),
    );
  expect(verdictWith([false, true, true])).toMatchObject({
    verdict: 'joint',
    warnings: [expect.stringContaining('build of a')],
  });
  expect(verdictWith([false, true, false]).verdict).toBe('broken-reference');
});
