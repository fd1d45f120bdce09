import { expect, test } from 'vitest';
import { packagePath } from '../../src/store/package.ts';
import { runSuite, statuses } from '../suites/support.ts';
import { lacks } from '../support/machine.ts';
import { HANG_LIMITS } from './support.ts';

const MAVEN = process.env.LOCKSTEP_TEST_MAVEN;
const asset = (name) => `"${packagePath(`assets/setup/${name}`)}"`;

test.skipIf(lacks('go'))('in Go, a test that hangs, panics or exits fails, and the others run', async () => {
  const command = `export GOPROXY=off GOTOOLCHAIN=local && go build -o runner ${asset('go/run-tests.go')} &&
    ${HANG_LIMITS} ./runner acme.test/a -ginkgo.reportFile SPECS . >"$REPORT"`;
  const report = await runSuite('go', command, {
    'go.mod': 'module acme.test/a\n\ngo 1.16\n',
    'a_test.go': `package a
import ("flag"; "os"; "testing"; "time")
var specs = flag.String("ginkgo.reportFile", "", "")
func TestSpecs(t *testing.T) {
	os.WriteFile(*specs, []byte(\`<testsuite><testcase name="holds"/><testcase name="breaks"><failure/></testcase>
		<testcase name="is far"><skipped/></testcase></testsuite>\`), 0o600)
	t.Fail()
}
func TestParallel(t *testing.T) { t.Parallel() }
func TestTable(t *testing.T) {
	t.Run("first", func(t *testing.T) {})
	t.Run("hangs (a+)", func(t *testing.T) { time.Sleep(time.Hour) })
	t.Run("panics", func(t *testing.T) { panic("no") })
	t.Run("last", func(t *testing.T) {})
}
func TestExits(t *testing.T) { os.Exit(3) }
func TestLast(t *testing.T) {}
`,
  });
  expect(Object.keys(report.tests).join()).not.toContain('is far');
  expect(statuses(report)).toMatchObject({
    'acme.test/a::TestSpecs > holds': 'passed',
    'acme.test/a::TestSpecs > breaks': 'failed',
    'acme.test/a::TestParallel': 'passed',
    'acme.test/a::TestTable > first': 'passed',
    'acme.test/a::TestTable > hangs_(a+)': 'failed',
    'acme.test/a::TestTable > panics': 'failed',
    'acme.test/a::TestTable > last': 'passed',
    'acme.test/a::TestExits': 'failed',
    'acme.test/a::TestLast': 'passed',
  });
  expect(report.tests['s::acme.test/a::TestTable > hangs_(a+)'].message).toContain('timed out');
  expect(report.problem).toBeUndefined();
});

test.skipIf(lacks('rustc', 'cc', 'python3'))(
  'in Rust, a test that hangs or aborts fails, and the others run',
  async () => {
    const command = `rustc --test a.rs && ${HANG_LIMITS} python3 ${asset('cargo/run_tests.py')} ./a --skip left >"$REPORT"`;
    const report = await runSuite('cargo', command, {
      'a.rs': `#[test] fn aborts() { std::process::abort() }
#[test] fn fails() { assert_eq!(1, 2, "they differ") }
#[test] fn hangs() { loop { std::thread::park() } }
#[test] #[ignore] fn ignored() {}
#[test] fn left_out() {}
#[test] #[should_panic] fn panics() { panic!() }
#[test] fn passes() {}
`,
    });
    expect(statuses(report)).toEqual({
      aborts: 'failed',
      fails: 'failed',
      hangs: 'failed',
      ignored: 'skipped',
      panics: 'passed',
      passes: 'passed',
    });
    expect(report.tests['s::fails'].message).toContain('they differ');
    expect(report.tests['s::hangs'].message).toContain('timed out');
    expect(report.problem).toBeUndefined();
  },
);

test.skipIf(lacks('javac') || !MAVEN)('in Java, a test that hangs is stopped, or named for the next run', async () => {
  const command = `export CLASSPATH=.:$(find "${MAVEN}" -name 'junit-4*.jar' -o -name 'hamcrest-core*.jar' | paste -sd:)
    javac -d . ${asset('maven/Watchdog.java')} ATest.java && echo 'Premain-Class: lockstep.Watchdog' >manifest &&
    jar cfm agent.jar manifest lockstep && ${HANG_LIMITS} java -javaagent:agent.jar=. org.junit.runner.JUnitCore ATest
    cat hung >"$REPORT"`;
  const { text } = await runSuite('log', command, {
    'ATest.java': `public class ATest {
  @org.junit.Test public void passes() {}
  @org.junit.Test public void deaf() { while (true) try { Thread.sleep(600000); } catch (Throwable ignored) {} }
}`,
  });
  expect(text).toBe('ATest deaf\n');
});
