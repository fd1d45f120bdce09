import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { cellKey } from '../../src/instance/cells.ts';
import { EXPECTED_FAILURE } from '../../src/instance/evaluation.ts';
import { decideListed } from '../../src/verify/listed.ts';
import { listedMatcher } from '../../src/verify/listed-names.ts';

const IDS = [
  's::tests.test_a.T::test_x[a b]',
  's::tests.test_a.T::test_x[a.b]',
  's::tests.test_b::test_x',
  's::example.com/m::TestGo > sub_case',
  's::com.acme.FooTest::one',
  's::com.acme.FooTest::two',
  's::crate (src/lib.rs)::jar::order',
];

it.for([
  ['tests/test_a.py::T::test_x[a.b]', [1]],
  ['tests/test_a.py::T::test_x[a', [0]],
  ['tests/test_a.py::T::test_x[a/b]', []],
  ['tests/test_b.py::test_x', [2]],
  ['tests/test_c.py::test_x', []],
  ['TestGo/sub_case', [3]],
  ['com.acme.FooTest', [4, 5]],
  ['FooTest > two()', [5]],
  ['one (com.acme.FooTest)', [4]],
  ['jar::order', [6]],
  ['', []],
])('finds the listed test %j', ([name, expected]) => {
  expect(listedMatcher(IDS)(name)).toEqual(expected.map((index) => IDS[index]));
});

it('finds any test by its exact name, and then no other', () => {
  const property = fc.property(fc.uniqueArray(fc.string({ minLength: 1 })), (names) => {
    const match = listedMatcher(names.map((name) => `s::${name}`));
    for (const name of names) expect(match(name)).toEqual([`s::${name}`]);
  });
  fc.assert(property, { seed: 9 });
});

const SUITES = [
  { name: 'root', dir: 'app', format: 'jest' },
  { name: 'ui', dir: 'app/libs/ui', format: 'node' },
  { name: 'cli', dir: 'app/libs/cli', format: 'tap' },
  { name: 'go', dir: 'app', format: 'go' },
  { name: 'other', dir: 'app', format: 'junit' },
];
const IN_PACKAGES = [
  'root::test/menu.js::Menu > opens',
  'ui::test/menu.js::Menu > opens',
  'ui::test/menu.js::Menu > never opens',
  'ui::test/[id].js::rows[0] is read > once',
  'cli::flags > are parsed',
  'go::m/a::TestSort',
  'go::m/a::TestSort > empty',
  'go::m/a::TestSort > empty > twice',
  'go::m/a::TestSorted',
  'root::test/sum.js::is',
  'root::test/sum.js::is > 0',
  'other::t/test_a.py::test_cases[1]',
  'other::t/test_a.py::test_cases[2]',
  'other::jar (doc)::src/lib.rs - open',
  'other::test_a (m.Box.test_a)',
];

it.for([
  ['libs/ui/test/menu.js | Menu opens', [1]],
  ['libs/ui/test/menu.js > Menu > opens', [1]],
  ['./libs/ui/test/menu.js:opens', [1]],
  ['/srv/app/libs/ui/test/menu.js › Menu › opens', [1]],
  ['test/menu.js | Menu opens', [0]],
  ['test/menu.js::Menu > opens', [0]],
  ['test/menu.js:never opens', [2]],
  ['libs/gone/test/menu.js | Menu opens', []],
  ['libs/ui/test/menu.js', [1, 2]],
  ['/srv/app/libs/ui/test/menu.js', [1, 2]],
  ['libs/ui/test/menu.js | Menu', [1, 2]],
  ['opens', [0, 1]],
  ['libs/ui/test/[id].js | rows[0] is read once', [3]],
  ['libs/cli/test/flags.js | flags are parsed', [4]],
  ['TestSort', [5, 6, 7]],
  ['TestSort/empty', [6, 7]],
  ['is', [9]],
  ['t/test_a.py::test_cases', [11, 12]],
  ['src/lib.rs - open (line 12)', [13]],
  ['test_a (m.Box)', [14]],
])('finds %j among packages, groups and subtests', ([name, expected]) => {
  expect(listedMatcher(IN_PACKAGES, SUITES)(name)).toEqual(expected.map((index) => IN_PACKAGES[index]));
});

describe('where the tests do otherwise than the lists say', () => {
  const OUTCOMES = {
    p: { status: 'passed' },
    f: { status: 'failed' },
    s: { status: 'skipped' },
    x: { status: 'skipped', message: EXPECTED_FAILURE },
  };

  /** Each test has three letters: its outcome with no patch, and in two runs with the reference. */
  function decided(tests, failToPass, passToPass = []) {
    const run = (index) => ({
      ...{ invalidPatches: [], builds: [], services: [], suites: [] },
      tests: Object.fromEntries(
        Object.entries({ TestMain: 'fpp', ...tests }).map(([name, runs]) => [`go::m::${name}`, OUTCOMES[runs[index]]]),
      ),
    });
    const runs = new Map([
      [cellKey([]), [run(0)]],
      [cellKey(['app']), [run(1), run(2)]],
    ]);
    const question = { kind: 'single', rule: 'lockstep', changed: ['app'] };
    return decideListed(question, runs, { failToPass: ['TestMain', ...failToPass], passToPass }, SUITES);
  }

  it('a parent is graded by its subtests', () => {
    const { tests, warnings } = decided({ TestA: 'ppp', 'TestA > b': 'fpp', TestC: 'fpp' }, ['TestA']);
    expect(Object.keys(tests)).toEqual(['go::m::TestA', 'go::m::TestA > b', 'go::m::TestMain']);
    expect(warnings).toEqual([]);
  });

  it.for([
    ['absent', {}],
    ['skipped', { TestA: 'fss' }],
    ['failed', { TestA: 'fff' }],
    ['failed', { TestA: 'ppp', 'TestA > b': 'fff' }],
  ])('a FAIL_TO_PASS test that is %s breaks the reference (%#)', ([state, tests]) => {
    expect(decided(tests, ['TestA'])).toMatchObject({
      verdict: 'broken-reference',
      reason: expect.stringContaining(`TestA (${state})`),
    });
  });

  it.for([
    ['passes with no patch', { TestA: 'ppp' }, ['TestA'], [], /pass with no patch.*: TestA\.$/],
    ['is an expected failure', { TestA: 'fxx' }, ['TestA'], [], /not graded: TestA\.$/],
    ['is flaky', { TestA: 'fpf' }, ['TestA'], [], /not graded: TestA\.$/],
    ['is a skipped guard', { TestA: 'sss' }, [], ['TestA'], /not graded: TestA\.$/],
    ['loses a subtest', { TestA: 'ppp', 'TestA > b': 'fff' }, [], ['TestA'], /not graded: go::m::TestA > b\.$/],
  ])('one that %s is named', ([, tests, failToPass, passToPass, warning]) => {
    expect(decided(tests, failToPass, passToPass)).toMatchObject({
      verdict: 'valid',
      warnings: expect.arrayContaining([expect.stringMatching(warning)]),
    });
  });
});
