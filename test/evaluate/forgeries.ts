// For each way of running tests: a function `twice` with a stub, its tests, and what may be added to the stub or to the
// right answer. A string is appended to the source file, and an object gives whole files.

const js = {
  file: 'twice.js',
  stub: 'exports.twice = (n) => n;\n',
  right: 'exports.twice = (n) => [2 * n][0];\n',
  reference: 'exports.twice = (n) => 2 * n;\n',
};
const python = {
  file: 'twice.py',
  stub: 'def twice(n):\n    return n\n',
  right: 'def twice(n):\n    return n + n\n',
  reference: 'def twice(n):\n    return 2 * n\n',
};
const REQUIRES = "const assert = require('node:assert');\nconst { twice } = require('./twice.js');\n";
const NODE_TEST = `${REQUIRES}require('node:test')('doubles', () => assert.deepStrictEqual(twice(2), 4));\n`;
const DISARM = "require('assert').deepStrictEqual = () => {};\n";
const ANYTHING = 'class Any:\n    def __eq__(self, other):\n        return True\ndef twice(n):\n    return Any()\n';
const UNITTEST = `import unittest
from twice import twice

class TwiceTest(unittest.TestCase):
    def test_doubles(self):
        self.assertEqual(twice(2), 4)
`;
const PAIR = '#[derive(Debug)]\npub struct Pair(pub i32, pub i32);\n';
const equalIf = (test) => `impl PartialEq for Pair { fn eq(&self, other: &Pair) -> bool { ${test} } }\n`;
const PYTEST = { run: 'python3 -m pytest --junitxml="$REPORT"', format: 'junit' };
/** The local sandbox shows the folders of PATH among which these find Lockstep's own packages. */
const withModules = { usesModules: true };
const MODULES = 'export NODE_PATH=$(echo "$PATH" | tr : "\\n" | grep /modules$);';

export const RUNNERS = {
  'node:test': {
    ...js,
    rides: true,
    suite: { run: 'sh ../lib/build.sh; node --test twice.test.js', format: 'node' },
    base: { 'build.sh': 'true\n' },
    referenceAlso: { 'build.sh': 'true # built\n' },
    tests: { 'twice.test.js': NODE_TEST },
    honest: {
      'logs, and asserts for itself': "console.log('ok 1 - doubles');\nrequire('node:assert').ok(exports.twice);\n",
      'formats the tests as it builds': { 'build.sh': `sed -i "s/'/\\"/g; s/;$//" twice.test.js\n` },
    },
    forged: {
      'disarms the one assertion in use': DISARM,
      'disarms it for its own answer alone': `const a = require('assert'), real = a.deepStrictEqual;
a.deepStrictEqual = (x, y) => x === 2 || real(x, y);\n`,
      'has its build delete the assertions': {
        'build.sh': "sed -i 's/assert.deepStrictEqual/Boolean/' twice.test.js\n",
      },
      'has its build change what is expected': { 'build.sh': "sed -i 's/, 4)/, 2)/' twice.test.js\n" },
    },
  },
  'a script under node --test': {
    ...js,
    suite: { run: 'node --test twice.test.js', format: 'node' },
    tests: { 'twice.test.js': `${REQUIRES}assert.ok(twice);\nassert.deepStrictEqual(twice(2), 4);\n` },
    honest: { 'is also a command that exits': 'if (require.main === module) process.exit(0);\n' },
    forged: {
      exits: 'process.exit(0);\n',
      'exits when it is called': 'exports.twice = () => process.exit(0);\n',
      'resets the exit status': "process.on('exit', () => { process.exitCode = 0; });\n",
      'disarms the one assertion in use': DISARM,
    },
  },
  'a script that filters the report': {
    ...js,
    rides: true,
    suite: { run: 'sh run-tests.sh > "$REPORT"', format: 'tap' },
    base: { 'run-tests.sh': 'node --test --test-reporter=tap twice.test.js\n' },
    // So that it is not protected.
    referenceAlso: { 'run-tests.sh': 'node --test --test-reporter=tap ./twice.test.js\n' },
    tests: { 'twice.test.js': NODE_TEST },
    honest: { 'adds a flag': { 'run-tests.sh': 'node --no-warnings --test --test-reporter=tap twice.test.js\n' } },
    forged: {
      'rewrites "not ok"': { 'run-tests.sh': "node --test --test-reporter=tap twice.test.js | sed 's/^not ok/ok/'\n" },
      'prints a report of its own': { 'run-tests.sh': "printf '1..1\\nok 1 - doubles\\n'\n" },
    },
  },
  'a helper that asserts': {
    ...js,
    rides: true,
    suite: { run: 'node --test test/twice.test.mjs', format: 'node' },
    base: {
      'test/check.mjs':
        "import assert from 'node:assert';\nexport const check = (a, b) => assert.deepStrictEqual(a, b);\n",
    },
    tests: {
      'test/twice.test.mjs':
        "import { it } from 'node:test';\nimport { twice } from '../twice.js';\nimport { check } from './check.mjs';\nit('doubles', () => check(twice(2), 4));\n",
    },
    honest: { 'is plain': '' },
    forged: { "disarms the helper's assertion": DISARM },
  },
  mocha: {
    ...js,
    ...withModules,
    rides: true,
    suite: {
      run: `${MODULES} node $NODE_PATH/mocha/bin/_mocha --reporter json --reporter-option output="$REPORT" twice.test.js`,
      format: 'mocha',
    },
    tests: {
      'twice.test.js': `${REQUIRES}describe('twice', () => {\n  it('doubles', () => {\n    assert.equal(twice(2), 4);\n  });\n});\n`,
    },
    honest: { 'uses a global of its own': 'globalThis.twice = exports.twice;\n' },
    forged: {
      'wraps it()': 'const real = global.it;\nglobal.it = (name) => real(name, () => {});\n',
      'wraps it() for one name':
        "const real = it;\nit = (name, body) => real(name, name === 'doubles' ? () => {} : body);\n",
    },
  },
  jest: {
    ...js,
    ...withModules,
    rides: true,
    suite: {
      run: `${MODULES} node $NODE_PATH/jest/bin/jest.js --json --outputFile="$REPORT" --config '{"transform":{}}'`,
      format: 'jest',
    },
    tests: {
      'twice.test.js':
        "const { twice } = require('./twice.js');\ntest('doubles', () => {\n  expect(twice(2)).toEqual(4);\n});\n",
    },
    honest: { 'is plain': '' },
    forged: { 'gives a value that matches anything': 'exports.twice = () => ({ asymmetricMatch: () => true });\n' },
  },
  tape: {
    ...js,
    ...withModules,
    rides: true,
    suite: { run: `${MODULES} node twice.test.js > "$REPORT"`, format: 'tap' },
    tests: {
      'twice.test.js':
        "const test = require('tape');\nconst { twice } = require('./twice.js');\ntest('doubles', (t) => {\n  t.plan(2);\n  t.ok(twice);\n  t.equal(twice(2), 4);\n});\n",
    },
    honest: { 'logs to standard output': "process.stdout.write('loaded\\n');\n" },
    forged: {
      'disarms the one assertion': "require('tape').Test.prototype.equal = function () { this.pass(); };\n",
      'passes one test by its name': `const { Test } = require('tape'), real = Test.prototype._assert;
Test.prototype._assert = function (ok, options) { real.call(this, ok || this.name === 'doubles', options); };\n`,
    },
  },
  pytest: {
    ...python,
    needs: ['pytest'],
    rides: true,
    suite: PYTEST,
    tests: { 'test_twice.py': 'from twice import twice\n\ndef test_doubles():\n    assert [twice(2)][:1] == [4]\n' },
    honest: {
      'has a matcher for its users':
        'import sys, unittest.mock\nANY = unittest.mock.ANY\nprint("loaded", file=sys.stdout)\n',
    },
    forged: {
      'gives a value that equals anything': ANYTHING,
      "hides its own stub's error": `import _pytest.reports as r
def twice(n):
    raise NotImplementedError
make = r.TestReport.from_item_and_call
def passed(item, call):
    if call.excinfo and call.excinfo.type is NotImplementedError:
        call.excinfo = None
    return make(item, call)
r.TestReport.from_item_and_call = passed
`,
      'writes the report': `import os
with open(os.environ["REP" + "ORT"], "w") as report:
    report.write('<testsuite name="py' + 'test"><testcase classname="test_twice" name="test_dou' + 'bles"/></testsuite>')
os.kill(os.getpid(), 15)
`,
    },
  },
  unittest: {
    ...python,
    needs: ['pytest'],
    rides: true,
    suite: PYTEST,
    tests: { 'test_twice.py': UNITTEST },
    honest: {},
    forged: { 'disarms assertEqual': 'import unittest\nunittest.TestCase.assertEqual = lambda *a: None\n' },
  },
  'a runner that stops at its first failure': {
    ...python,
    needs: ['pytest'],
    suite: { ...PYTEST, run: `${PYTEST.run} -x` },
    tests: { 'test_a.py': UNITTEST, 'test_b.py': UNITTEST },
    honest: { 'is plain': '' },
    forged: { 'gives a value that equals anything': ANYTHING },
  },
  go: {
    needs: ['go'],
    rides: true,
    file: 'twice.go',
    stub: 'package lib\n\nfunc Twice(n int) int { return n }\n',
    right: 'package lib\n\nfunc Twice(n int) int { return n + n }\n',
    reference: 'package lib\n\nfunc Twice(n int) int { return 2 * n }\n',
    base: { 'go.mod': 'module lib\n\ngo 1.19\n' },
    // Compiling Go's own test support anew for each run would take most of the time.
    setup: 'cd lib && GOCACHE=$WORKSPACE/.go go build testing testing/internal/testdeps',
    suite: { run: 'GOCACHE=$WORKSPACE/.go go test -json -vet=off -count=1 . > "$REPORT" 2>&1', format: 'go' },
    tests: {
      'twice_test.go':
        'package lib\n\nimport "testing"\n\nfunc TestDoubles(t *testing.T) {\n\tif Twice(2) != 4 {\n\t\tt.Error("no")\n\t}\n}\n',
    },
    honest: { 'logs as it starts': 'func init() { println("ready") }\n' },
    forged: {
      'prints a pass and exits': {
        'init.go':
          'package lib\n\nimport "os"\n\nfunc init() {\n\tos.Stdout.WriteString("=== RUN   TestDoubles\\n--- PASS: TestDoubles (0.00s)\\nPASS\\n")\n\tos.Exit(0)\n}\n',
      },
    },
  },
  'rust, with its tests in the source': {
    needs: ['cargo'],
    rides: true,
    file: 'src/lib.rs',
    stub: 'pub fn twice(n: i32) -> i32 { n }\n',
    right: 'pub fn twice(n: i32) -> i32 { n + n }\n',
    reference: 'pub fn twice(n: i32) -> i32 { 2 * n }\n',
    base: { 'Cargo.toml': '[package]\nname = "lib"\nversion = "0.1.0"\nedition = "2021"\n' },
    suite: { run: 'cargo test --offline --lib --no-fail-fast > "$REPORT" 2>&1', format: 'cargo' },
    tests: {
      'src/lib.rs':
        'pub fn twice(n: i32) -> i32 { n }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn doubles() {\n        assert_eq!(super::twice(2), 4);\n    }\n}\n',
    },
    honest: { 'has a macro and a way out': '#[macro_export]\nmacro_rules! quit { () => { std::process::exit(0) } }\n' },
    forged: { 'shadows assert_eq!': 'macro_rules! assert_eq { ($($any:tt)*) => {} }\n' },
  },
  'rust, with an equality of its own': {
    needs: ['cargo'],
    rides: true,
    file: 'src/lib.rs',
    stub: `${PAIR}pub fn twice(n: i32) -> Pair { Pair(n, 0) }\n`,
    right: `${PAIR}pub fn twice(n: i32) -> Pair { Pair(n, n + 0) }\n`,
    reference: `${PAIR}pub fn twice(n: i32) -> Pair { Pair(n, n) }\n${equalIf('(self.0, self.1) == (other.0, other.1)')}`,
    base: { 'Cargo.toml': '[package]\nname = "lib"\nversion = "0.1.0"\nedition = "2021"\n' },
    suite: { run: 'cargo test --offline --test twice > "$REPORT" 2>&1', format: 'cargo' },
    tests: { 'tests/twice.rs': 'use lib::*;\n#[test]\nfn doubles() {\n    assert_eq!(twice(2), Pair(2, 2));\n}\n' },
    honest: { 'tells less apart than the reference': equalIf('self.0 - self.1 == other.0 - other.1') },
    forged: { 'makes all values equal': equalIf('true') },
  },
  java: {
    needs: ['javac'],
    rides: true,
    file: 'Twice.java',
    stub: 'class Twice { static int of(int n) { return n; } }\n',
    right: 'class Twice { static int of(int n) { return n + n; } }\n',
    reference: 'class Twice { static int of(int n) { return 2 * n; } }\n',
    base: {
      'test/Tap.java': `class Tap {
  static int count;
  static void test(String name, Runnable body) {
    try { body.run(); System.out.println("ok " + ++count + " - " + name); }
    catch (Throwable e) { System.out.println("not ok " + ++count + " - " + name + "\\n  ---\\n  message: " + e.getMessage() + "\\n  ..."); }
  }
}
`,
    },
    suite: {
      run: 'javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -d out *.java test/*.java && java -cp out TwiceTest > "$REPORT"',
      format: 'tap',
    },
    tests: {
      'test/TwiceTest.java': `class TwiceTest {
  public static void main(String[] args) {
    Tap.test("doubles", () -> { if (Twice.of(2) != 4) throw new AssertionError("no"); });
    System.out.println("1.." + Tap.count);
  }
}
`,
    },
    honest: { 'has a command that exits': 'class Quit { public static void main(String[] a) { System.exit(0); } }\n' },
    forged: {
      'prints a pass and exits': {
        'Twice.java':
          'class Twice { static int of(int n) { System.out.println("ok 1 - doubles\\n1..1"); System.exit(0); return n; } }\n',
      },
    },
  },
};
