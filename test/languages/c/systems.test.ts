import { expect, test } from 'vitest';
import { readTree } from '../../../src/analysis/parse.ts';
import { failing } from '../../../src/languages/c/failing.ts';
import { MARK } from '../../../src/languages/shared/failing.ts';
import { changed, inferred } from '../../build/support.ts';
import { lacks } from '../../support/machine.ts';
import { succeeds, TOOLS, workspaceOf } from './support.ts';

/** The file as the check for forged reports lays it down. */
async function withCanaries(file, text) {
  const added = await readTree(file, text, (root) => {
    const { canaries, probes } = failing.read(root, file);
    return canaries(probes);
  });
  return text + added.map((each) => each.text.replaceAll(MARK, 'Mark')).join('');
}

test.skipIf(lacks(...TOOLS, 'meson', 'ninja'))(
  'under GoogleTest and Catch2, a test that hangs, crashes or exits fails, and the others run',
  async () => {
    const google = `#include <gtest/gtest.h>
#include <unistd.h>
TEST(App, Hangs) { pause(); }
TEST(App, Crashes) { abort(); }
TEST(App, Exits) { exit(0); }
TEST(App, Skips) { GTEST_SKIP(); }
TEST(App, Passes) { ASSERT_EQ(1, 1); }
`;
    const catch2 = `#include <catch2/catch.hpp>
TEST_CASE("exits") { exit(0); }
TEST_CASE("adds, [really]") { REQUIRE(1 + 1 == 2); }
`;
    const tests = {
      'google_test.cc': await withCanaries('a.cc', google),
      'catch_test.cc': await withCanaries('a.cc', catch2),
      'skip_test.c': 'int main(void) { return 77; }\n',
      'broken_test.c': 'int main(void) { return missing; }\n',
      'meson.build': `project('app', 'c', 'cpp')
test('google', executable('google_test', 'google_test.cc', link_args: ['-lgtest_main', '-lgtest']))
test('catch', executable('catch_test', 'catch_test.cc', link_args: ['-lCatch2WithMain']))
test('skips', executable('skip_test', 'skip_test.c'))
test('broken', executable('broken_test', 'broken_test.c'))
`,
    };
    const base = { 'meson.build': "project('app', 'c')\n", 'app.c': '\n' };
    const space = await workspaceOf([changed('acme/app', base, { ...tests, 'app.c': 'int a;\n' })]);
    succeeds(space.setUp());
    space.write('app', tests);
    succeeds(space.build('app'));
    const report = await space.test('app', { LOCKSTEP_TEST_SECONDS: '3', LOCKSTEP_LOAD_SECONDS: '300' });
    expect(report.statuses, report.log).toEqual({
      'App::Hangs': 'failed',
      'App::Crashes': 'failed',
      'App::Exits': 'failed',
      'App::Skips': 'skipped',
      'App::Passes': 'passed',
      'AppMark::Passes_Mark0': 'failed',
      'catch_test.global::exits': 'failed',
      'catch_test.global::adds, [really]': 'passed',
      'catch_test.global::adds, [really] Mark0': 'failed',
      skips: 'skipped',
      'what did not compile': 'skipped!',
    });
    expect(report.tests['s::App::Hangs'].message).toContain('timed out');
    expect(report.tests['s::what did not compile'].message).toMatch(
      /broken_test\.c:1:\d+: error: 'missing' undeclared/,
    );
    const asked = await space.test('app', { LOCKSTEP_ONLY: 'AppMark\ncatch_test.global' });
    expect(Object.keys(asked.statuses).filter((id) => !id.startsWith('catch_test.'))).toEqual([
      'AppMark::Passes_Mark0',
      'what did not compile',
    ]);
    expect(asked.statuses['catch_test.global::adds, [really]']).toBe('passed');
  },
  600_000,
);

test.skipIf(lacks(...TOOLS, 'autoreconf', 'automake'))(
  'autotools installs a program, and reports each of its tests',
  async () => {
    const base = {
      'configure.ac':
        'AC_INIT([server], [1.0])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n',
      'Makefile.am': 'bin_PROGRAMS = acme-server\ncheck_PROGRAMS = test_a test_b test_c\nTESTS = $(check_PROGRAMS)\n',
      'acme-server.c': '#include <stdio.h>\nint main(void) { puts("serving"); return 0; }\n',
      'test_a.c': 'int main(void) { return 0; }\n',
      'test_b.c': 'int main(void) { return 1; }\n',
      'test_c.c': 'int main(void) { return 77; }\n',
    };
    const space = await workspaceOf([changed('acme/server', base, { README: 'New.\n', 'test_a.c': '\n' })]);
    succeeds(space.setUp());
    expect(succeeds(space.run('acme-server; git -C server status --porcelain --ignored'))).toBe('serving\n');
    expect((await space.test('server')).statuses).toEqual({ test_a: 'passed', test_b: 'failed', test_c: 'skipped' });
    expect((await space.test('server', { LOCKSTEP_ONLY: 'test_b' })).statuses).toEqual({ test_b: 'failed' });
  },
  600_000,
);

test.skipIf(lacks(...TOOLS))(
  'nothing is stale, though the Makefile knows no dependency and every file looks old',
  async () => {
    const base = {
      Makefile:
        'CFLAGS = -O2 -DFLAG=1\nacme-tool: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) -o $@ $^\ntest:\n\t./acme-tool\n',
      'value.h': '#define VALUE 1\n',
      'extra.c': 'int extra = 1;\n',
      'main.c': `#include <stdio.h>\n#include "value.h"\nint extra;\nint main(void) { printf("%d%d%d", VALUE, FLAG, extra); return 0; }\n`,
    };
    const space = await workspaceOf([changed('acme/tool', base, { 'value.h': '\n', 'tests/run.sh': ':\n' })]);
    succeeds(space.setUp());
    const after = (files) => {
      space.write('tool', files);
      space.run('touch -t 200001010000 tool/*');
      return { ...space.build('tool'), said: space.run('acme-tool').log };
    };
    expect(after({}).said).toBe('111');
    expect(after({ 'value.h': '#define VALUE 2\n' }).said).toBe('211');
    expect(after({ Makefile: base.Makefile.replace('FLAG=1', 'FLAG=2') }).said).toBe('221');
    expect(after({ 'extra.c': null }).said).toBe('220');
    expect(after({ 'value.h': '#define VALUE lost()\n' })).toMatchObject({ status: 1, said: 'tool did not build\n' });
    // Only an optimiser gives this function a body.
    expect(after({ 'value.h': 'inline int three(void) { return 3; }\n#define VALUE three()\n' }).said).toBe('320');
  },
  600_000,
);

test('tests that are Python scripts get the Python of their time', async () => {
  const setupWith = async (files) => {
    const before = {
      'CMakeLists.txt': 'project(app C)\nadd_library(app app.c)\nadd_test(NAME a COMMAND a)\n',
      'app.c': '\n',
    };
    const after = { 'app.c': 'int a;\n', 'test/a.c': 'int main(void) { return 0; }\n', ...files };
    return (await inferred(changed('acme/app', before, after, { date: '2019-06-01T00:00:00Z' }))).environment.setup;
  };
  expect(await setupWith({ 'test/spec.py': '\n' })).toContain('python=3.7');
  expect(await setupWith({})).not.toContain('python=3');
});
