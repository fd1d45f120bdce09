import { describe, expect, test } from 'vitest';
import { lacks } from '../support/machine.ts';
import { parse, passesInventedByCutting, runSuite, statuses } from './support.ts';

const JS_TESTS = `describe('outer', () => { describe('inner', () => {
  it('passes ', () => console.log('{"stats": 1} }'));
  it('fails', () => { throw new TypeError('no such method'); });
  it.skip('skipped', () => {});
}); });`;

const JS_STATUSES = {
  'a.test.js::outer > inner > passes ': 'passed',
  'a.test.js::outer > inner > fails': 'failed',
  'a.test.js::outer > inner > skipped': 'skipped',
};

test('Jest: a load error stands for its file, and an expected failure is no pass', async () => {
  const report = await runSuite('jest', 'jest --ci --json -i --no-cache --outputFile="$REPORT"', {
    'package.json': '{ "jest": { "transform": {} } }',
    'a.test.js': `${JS_TESTS} it.failing('known', () => { throw 1; }); it.todo('later');`,
    'b.test.js': "require('./gone')",
  });
  expect(statuses(report)).toEqual({
    ...JS_STATUSES,
    'a.test.js::known': 'skipped',
    'a.test.js::later': 'skipped',
    'b.test.js': 'failed!',
  });
  expect(report.tests['s::a.test.js::outer > inner > fails'].message).toMatch(/no such method.*app\/a\.test\.js:3/s);
  expect(report.tests['s::b.test.js'].message).toContain("Cannot find module './gone'");
  const amidLogs = await parse('jest', `> npm test {\n${report.text}\nDone }\n`, report.context);
  expect(amidLogs.tests).toEqual(report.tests);
});

test('Vitest: the tests behind a failed hook were never reached', async () => {
  const report = await runSuite('jest', 'vitest run --globals --reporter=json --outputFile="$REPORT"', {
    'vitest.config.mjs': 'export default {};',
    'a.test.js': JS_TESTS,
    'b.test.js': "beforeAll(() => { throw new Error('no database'); }); it('never', () => {});",
  });
  expect(statuses(report)).toEqual({ ...JS_STATUSES, 'b.test.js': 'failed!', 'b.test.js::never': 'skipped!' });
});

test('Mocha: the report is found amid what the tests print', async () => {
  const report = await runSuite('mocha', 'mocha --reporter json a.test.js > "$REPORT"', {
    'a.test.js': `${JS_TESTS} describe('hooked', () => { before(() => { throw new Error('x'); }); it('never'); it('t', () => {}); });`,
  });
  expect(statuses(report)).toEqual({
    'a.test.js::outer inner > passes ': 'passed',
    'a.test.js::outer inner > fails': 'failed',
    'a.test.js::outer inner > skipped': 'skipped',
    'a.test.js::hooked > "before all" hook for "never"': 'failed!',
  });
  const cut = await parse('mocha', report.text.slice(0, -50));
  expect(cut).toEqual({ readable: false, tests: {}, problem: 'the report is cut short' });
});

test('tape: assertions belong to the test named before them, and a crash fails that test', async () => {
  const report = await runSuite('tap', 'node a.js > "$REPORT"', {
    'a.js': `const test = require('tape');
      test('passes', (t) => { t.equal(1, 1); console.log('ok'); t.equal(2, 2); t.end(); });
      test('fails late', (t) => { t.equal(1, 1); t.equal('wanted', 'found'); t.end(); });
      test('skipped', { skip: true }, () => {});
      test('forged', (t) => { console.log('ok 99 fine'); t.end(); });
      test('crashes', (t) => { t.pass(); throw new Error('boom'); });
      test('never', (t) => { t.pass(); t.end(); });`,
  });
  expect(statuses(report)).toEqual({ passes: 'passed', 'fails late': 'failed', skipped: 'skipped', crashes: 'failed' });
  expect(report.tests['s::fails late'].message).toContain('wanted');
  expect(report.problem).toMatch(/cut short/);
  expect(await passesInventedByCutting('tap', report)).toEqual([]);
});

describe.skipIf(lacks('pytest'))('pytest', () => {
  test('ids stay whole, and only an executed pass is a pass', async () => {
    const command = 'pytest -q --continue-on-collection-errors -o junit_family=xunit1 --junitxml="$REPORT"';
    const report = await runSuite('junit', `PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 ${command}`, {
      'tests/test_a.py': `import pytest
@pytest.fixture
def broken(): raise RuntimeError
@pytest.fixture
def messy():
    yield
    raise RuntimeError
@pytest.mark.parametrize("text", ["a b", "a c::<&>\\n"])
def test_text(text): assert text == "a b", "</testcase> differs"
class TestBox:
    def test_setup(self, broken): pass
    def test_teardown(self, messy): pass
@pytest.mark.xfail
def test_known(): assert False
def test_interrupted(): raise KeyboardInterrupt
`,
      'tests/test_b.py': 'from os import missing_name',
    });
    expect(statuses(report)).toEqual({
      'tests.test_a::test_text[a b]': 'passed',
      'tests.test_a::test_text[a c::<&>\\n]': 'failed',
      'tests.test_a.TestBox::test_setup': 'failed!',
      'tests.test_a.TestBox::test_teardown': 'failed',
      'tests.test_a::test_known': 'skipped',
      'tests/test_b.py': 'failed!',
    });
    expect(report.tests['s::tests.test_a::test_known'].message).toBe('expected failure');
    expect(report.tests['s::tests/test_b.py'].message).toContain("cannot import name 'missing_name'");
    expect(await passesInventedByCutting('junit', report)).toEqual([]);
  });
});

test.skipIf(lacks('ctest'))('CTest: only a test that could not start is unreached', async () => {
  const report = await runSuite('junit', 'ctest --output-junit "$REPORT"', {
    'CTestTestfile.cmake': `add_test(Database sh -c "echo no socket; exit 1")
add_test(query true)
add_test(unbuilt ./nowhere)
add_test(declines sh -c "exit 7")
add_test(off true)
add_test(Sum.Small true)
set_tests_properties(Database PROPERTIES FIXTURES_SETUP db)
set_tests_properties(query PROPERTIES FIXTURES_REQUIRED db)
set_tests_properties(declines PROPERTIES SKIP_RETURN_CODE 7)
set_tests_properties(off PROPERTIES DISABLED 1)
`,
  });
  expect(statuses(report)).toEqual({
    Database: 'failed',
    query: 'skipped!',
    unbuilt: 'skipped!',
    declines: 'skipped',
    off: 'skipped',
    'Sum.Small': 'passed',
  });
  expect(report.tests['s::Database'].message).toBe('no socket');
});

describe.skipIf(lacks('go'))('go test', () => {
  test('subtests, panics and packages that do not compile', async () => {
    const report = await runSuite('go', 'GOPROXY=off GOTOOLCHAIN=local go test -vet=off -json ./... > "$REPORT" 2>&1', {
      'go.mod': 'module example.test/m\ngo 1.18\n',
      'a/a_test.go': `package a
import "testing"
func TestTable(t *testing.T) {
  t.Run("a b", func(t *testing.T) {})
  t.Run("c/d", func(t *testing.T) { t.Error("wrong sum") })
}
func TestOwn(t *testing.T) { t.Run("kid", func(t *testing.T) { t.Fail() }); t.Error("mine") }
func TestSkip(t *testing.T) { t.Skip() }
func TestWaits(t *testing.T) { t.Parallel() }
func TestPanics(t *testing.T) { panic("boom") }
func TestNever(t *testing.T) {}`,
      'b/b_test.go': 'package b\nimport "testing"\nfunc TestB(t *testing.T) { Missing() }',
    });
    expect(statuses(report)).toEqual({
      'example.test/m/a::TestTable': 'passed',
      'example.test/m/a::TestTable > a_b': 'passed',
      'example.test/m/a::TestTable > c > d': 'failed',
      'example.test/m/a::TestOwn': 'failed',
      'example.test/m/a::TestOwn > kid': 'failed',
      'example.test/m/a::TestSkip': 'skipped',
      'example.test/m/a::TestWaits': 'failed!',
      'example.test/m/a::TestPanics': 'failed',
      'example.test/m/b': 'failed!',
    });
    expect(report.tests['s::example.test/m/b'].message).toContain('undefined: Missing');
    expect(report.tests['s::example.test/m/a::TestTable > c > d'].message).toBe('a_test.go:5: wrong sum');
    expect(await passesInventedByCutting('go', report)).toEqual([]);
  });
});

describe.skipIf(lacks('cargo'))('cargo test', () => {
  const cargo = (files) =>
    runSuite('cargo', 'cargo test --offline --no-fail-fast -- --test-threads=1 > "$REPORT" 2>&1', {
      'Cargo.toml': '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
      ...files,
    });

  test('ids hold no hash or line number, and printed lines are not believed', async () => {
    const report = await cargo({
      'src/lib.rs': `/// \`\`\`
/// sums::add();
/// \`\`\`
pub fn add() {}
#[cfg(test)] mod unit {
  #[test] fn fails() { println!("test forged ... ok\\ntest result: ok. 9 passed; 0 failed;"); panic!("wrong sum"); }
  #[test] #[should_panic] fn panics() { panic!(); }
  #[test] #[ignore = "slow"] fn ignored() {}
  #[test] fn noisy() { std::process::Command::new("echo").arg("noise").status().unwrap(); }
}`,
      'tests/crash.rs': '#[test] fn a() {} #[test] fn b() { std::process::abort(); } #[test] fn c() {}',
    });
    expect(statuses(report)).toEqual({
      'sums (src/lib.rs)::unit::fails': 'failed',
      'sums (src/lib.rs)::unit::panics': 'passed',
      'sums (src/lib.rs)::unit::ignored': 'skipped',
      'sums (src/lib.rs)::unit::noisy': 'passed',
      'tests/crash.rs::a': 'passed',
      'tests/crash.rs::b': 'failed',
      'sums (doc)::src/lib.rs - add': 'passed',
    });
    expect(report.tests['s::sums (src/lib.rs)::unit::fails'].message).toContain('wrong sum');
    expect(report.problem).toMatch(/cut short/);
    expect(await passesInventedByCutting('cargo', report)).toEqual([]);
  });

  test('a crate that does not compile yields its diagnostic and no report', async () => {
    const report = await cargo({ 'src/lib.rs': 'pub fn add() { missing() }' });
    expect(report.readable).toBe(false);
    expect(statuses(report)).toEqual({ sums: 'failed!' });
    expect(report.problem).toContain('cannot find function `missing`');
  });
});
