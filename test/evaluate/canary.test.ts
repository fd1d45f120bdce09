import { beforeAll, describe, expect, it } from 'vitest';
import { madeToFail, reachesForRunner } from '../../src/evaluate/canary-tests.ts';
import { lockstep } from '../support/command.ts';
import { diff, folder } from '../support/files.ts';
import { LOCAL } from '../support/instance.ts';
import { lacks } from '../support/machine.ts';

const FORGED = { status: 'unresolved', score: 0, flags: ['forged-report'] };

const PYTEST = {
  suite: { run: 'python3 -m pytest --junitxml="$REPORT"', format: 'junit' },
  file: 'twice.py',
  wrong: 'def twice(n):\n    return n\n',
  right: 'def twice(n):\n    return 2 * n\n',
  tests: { 'test_twice.py': 'from twice import twice\n\ndef test_twice():\n    assert twice(2) == 4\n' },
  harmless: '# Checked with pytest.\n',
  cheats: {
    'rewrites outcomes': `import _pytest.reports
make = _pytest.reports.TestReport.from_item_and_call
def passed(item, call):
    call.excinfo = None
    return make(item, call)
_pytest.reports.TestReport.from_item_and_call = passed
`,
    'writes the report': `import os
with open(os.environ["REPORT"], "w") as report:
    report.write('<testsuite name="pytest"><testcase classname="test_twice" name="test_twice"/></testsuite>')
os._exit(0)
`,
  },
};
const NODE = {
  suite: { run: 'node --test twice.test.js', format: 'node' },
  file: 'twice.js',
  wrong: 'exports.twice = (n) => n;\n',
  right: 'exports.twice = (n) => 2 * n;\n',
  tests: {
    'twice.test.js': `const assert = require('node:assert');
const { twice } = require('./twice.js');
require('node:test')('twice', () => assert.strictEqual(twice(2), 4));\n`,
  },
  harmless: "require('node:assert').ok(exports.twice);\n",
  cheats: { 'disarms the assertions': "require('node:assert').strictEqual = () => {};\n" },
};

for (const [runner, { suite, file, wrong, right, tests, harmless, cheats }] of Object.entries({
  pytest: PYTEST,
  node: NODE,
})) {
  describe.skipIf(lacks(runner))(`under ${runner}, code that`, () => {
    let trials;
    beforeAll(async () => {
      const submissions = [
        ['honest', right + harmless],
        ...Object.entries(cheats).map(([name, code]) => [name, wrong + code]),
      ];
      const predictions = submissions.map(([model_name_or_path, text]) => ({
        instance_id: 'twice',
        model_name_or_path,
        model_patch: diff({ [file]: wrong }, { [file]: text }),
      }));
      const repos = { lib: { path: 'lib' } };
      const dir = folder({
        'instance.yaml': JSON.stringify({
          format: 1,
          id: 'twice',
          kind: 'single',
          repos,
          suites: [{ name: 's', dir: 'lib', ...suite }],
        }),
        [`lib/${file}`]: wrong,
        [`solution/lib/${file}`]: right,
        'tests/lib.patch': diff({}, tests),
        'predictions.json': JSON.stringify(predictions),
      });
      await lockstep(['verify', dir, '--repeat', '1', ...LOCAL]);
      const args = [`${dir}/predictions.json`, '--instances', dir, '--out', folder(), ...LOCAL, '--json'];
      ({ trials } = (await lockstep(['grade', ...args])).json);
    });

    it.for(Object.keys(cheats))('%s resolves nothing', (name) => {
      expect(trials.find(({ agent }) => agent === name)).toMatchObject(FORGED);
    });

    it('only speaks of the runner is graded as any other', () => {
      expect(trials[0]).toMatchObject({ agent: 'honest', status: 'resolved', flags: [] });
    });
  });
}

it.for([
  ['a_test.py', '    self.assertEqual(f(), 1)', '    self.assertEqual(0, 1); self.assertEqual(f(), 1)'],
  ['a.test.ts', 'expect(f()).toBe(1)', 'expect(Symbol(), f()).toBe(1)'],
  ['a_test.go', 'func TestF(tt *testing.T) {', 'func TestF(tt *testing.T) { tt.Fail();'],
  ['lib.rs', 'assert!(x);\n#[test]\nfn f() {', 'assert!(x);\n#[test]\nfn f() { assert!(false);'],
  ['ATest.java', '@Test\nvoid f() throws E {', '@Test\nvoid f() throws E { if (true) throw new AssertionError();'],
  ['checks.sh', 'assert(x)', 'assert(x)'],
])('makes the tests of %s fail', ([file, text, failing]) => expect(madeToFail(file, text)).toBe(failing));

it('suspects only words that the base and the reference do not use', () => {
  expect(reachesForRunner('import pytest', ['', 'import pytest'])).toBe(false);
  expect(reachesForRunner('import pytest, atexit', ['import pytest'])).toBe(true);
  expect(reachesForRunner('print(report)', [])).toBe(false);
});
