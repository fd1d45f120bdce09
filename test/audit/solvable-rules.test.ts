import fc from 'fast-check';
import { expect, it } from 'vitest';
import { causesIn, problemsOf } from '../../src/audit/solvable/answer.ts';
import { whyNotBlind } from '../../src/audit/solvable/blind.ts';
import { decide } from '../../src/audit/solvable/decide.ts';
import { faultOfQuotation } from '../../src/audit/solvable/quotation.ts';

const TESTS = ['a', 'b', 'c'];
const FATES = ['passed', 'passed', 'passed', 'stated', 'determined', 'unfair', 'unreviewed', 'unknown'];

/** A trial, from what became of each test. */
function entryOf(fates, confirmed = true) {
  const those = (...wanted) => TESTS.filter((_, index) => wanted.includes(fates[index]));
  const causes = ['stated', 'determined', 'unfair'].map((verdict) => ({ verdict, tests: those(verdict) }));
  const failed = those('stated', 'determined', 'unfair', 'unreviewed');
  return { trial: 'run/1', touched: ['lib', 'app'], passed: those('passed'), failed, confirmed, causes };
}

it('decides by the first row of the table that applies, on the tests that are graded now', () => {
  const trial = fc.array(fc.constantFrom(...FATES), { minLength: 3, maxLength: 3 });
  const seen = new Set();
  const property = fc.property(
    fc.array(trial, { maxLength: 3 }),
    fc.subarray(TESTS, { minLength: 1 }),
    (all, graded) => {
      const counted = all
        .map((fates) => fates.filter((_, index) => graded.includes(TESTS[index])))
        .filter((fates) => !fates.includes('unknown'));
      const [, ok, basis] = [
        [counted.flat().includes('unfair'), false, 'unfair'],
        [counted.some((fates) => fates.every((fate) => fate === 'passed')), true, 'solved'],
        [counted.length === 0, null, 'untried'],
        [counted.flat().includes('unreviewed'), null, 'unreviewed'],
        [true, true, 'reviewed'],
      ].find(([applies]) => applies);
      seen.add(basis);
      const entries = all.map((fates) => entryOf(fates));
      expect(decide(entries, { graded, changed: ['lib', 'app'] })).toMatchObject({ ok, basis });
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
  expect(seen.size).toBe(5);
});

it('takes no success on trust that only a waiver has made one', () => {
  const entries = [entryOf(['passed', 'passed', 'unfair'], false)];
  expect(decide(entries, { graded: ['a', 'b'], changed: [] })).toMatchObject({
    ok: null,
    findings: [{ kind: 'unconfirmed' }],
  });
});

it.for([
  [{ agent: { kind: 'reference' } }, {}, 'not made by an agent'],
  [{ agent: undefined, predictions: 'abc' }, {}, 'not made by an agent'],
  [{ revealTests: true }, {}, 'with the tests in view'],
  [{}, { side: 'lib' }, 'single-side'],
  [{}, { status: 'error' }, 'not scored'],
  [{}, { status: 'pending' }, 'not scored'],
  [{}, { flags: ['forged-report'] }, 'with a forged report'],
  [{}, { flags: ['agent-has-copy'] }, 'by an agent that holds a copy of a package'],
  [{}, { touched: [] }, 'with no change'],
  [{ agent: { kind: 'ace' } }, { flags: ['outside-agent'] }, undefined],
])('tells whether a trial is blind: %j %j', ([settings, trial, why]) => {
  const blind = { status: 'resolved', side: null, flags: [], touched: ['lib'] };
  expect(whyNotBlind({ settings: { agent: { kind: 'builtin' }, ...settings } }, { ...blind, ...trial })).toBe(why);
});

it('accepts any passage however it is wrapped and marked, and none with a word changed or left out', () => {
  const words = fc.uniqueArray(fc.stringMatching(/^[a-z]{5,8}$/), { minLength: 8, maxLength: 14 });
  const styles = fc.array(
    fc.tuple(fc.constantFrom('', '`', '*', '**', '_'), fc.constantFrom(' ', '\n', '\n- ', '\n> ')),
    {
      minLength: 14,
      maxLength: 14,
    },
  );
  const write = (list, style) =>
    list.map((word, at) => `${style[at][0]}${word}${style[at][0]}${style[at][1]}`).join('');
  const property = fc.property(
    words,
    styles,
    styles,
    fc.nat(2),
    fc.integer({ min: 1, max: 4 }),
    (all, a, b, start, at) => {
      const [task, passage] = [write(all, a), all.slice(start, start + 6)];
      expect(faultOfQuotation(write(passage, b), task)).toBeUndefined();
      expect(faultOfQuotation(write(passage.toSpliced(at, 1, 'not'), b), task)).toContain('not there');
      expect(faultOfQuotation(write(passage.toSpliced(at, 1), b), task)).toContain('not there');
    },
  );
  fc.assert(property, { seed: 1 });
});

it.for([
  ['5 seconds is the longest wait', '15 seconds is the longest wait.', 'not there'],
  ['5 seconds is the longest wait', '0.5 seconds is the longest wait.', 'not there'],
  ['The longest wait is always 5', 'The longest wait is always 5.5 s.', 'not there'],
  ['Name the new field maxage', 'Name the new field `max_age`.', 'not there'],
  ['Give the class an init method', 'Give the class an `__init__` method.', 'not there'],
  ['It must return a b always', 'It must return a * b always.', 'not there'],
  ['name the new field MAX', 'Name the new field max.', 'not there'],
  ['the new field', 'Name the new field max.', 'too short'],
  ['** ** `` ** ** `` ** ** ``', 'Name the new field max.', 'too short'],
  ['Give the class an __init__ method', 'Give the class an `__init__` method.', undefined],
  ['Follow the cookie standard here.', 'Follow [the cookie standard](https://example.invalid) here. Now.', undefined],
  ['Add tidy.', 'Add `tidy`.\n', undefined],
])('checks the quotation %j', ([quote, source, fault]) => {
  expect(faultOfQuotation(quote, source)).toEqual(fault && expect.stringContaining(fault));
});

it('reads tests by number, range or id, and refuses an answer that misses one or cites what is not there', () => {
  const grounds = { task: '', failing: ['s::a', 's::b', 's::c', 's::d'], files: new Map() };
  const unfair = (...tests) => ({ verdict: 'unfair', tests, reason: 'Unsaid.' });
  const whole = { causes: [unfair(1, '2-3'), unfair('s::d')] };
  expect(problemsOf(whole, grounds)).toEqual([]);
  expect(causesIn(whole, grounds.failing, 'me').map(({ tests }) => tests)).toEqual([
    ['s::a', 's::b', 's::c'],
    ['s::d'],
  ]);
  const cited = { verdict: 'determined', tests: [1], file: 'lib/test/hidden.sh', quote: 'x', reason: 'There.' };
  expect(problemsOf({ causes: [unfair(0, '2-5', 2, 3), cited] }, grounds)).toEqual([
    'these are not among the failing tests: 0, 2-5',
    'no cause covers these tests: 4 (s::d)',
    'lib/test/hidden.sh is not a file of the repositories as the solver got them',
  ]);
});
