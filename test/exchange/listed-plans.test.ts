import { describe, expect, it } from 'vitest';
import { inferredPlan } from '../../src/exchange/rows/inferred.ts';
import { listedTests } from '../../src/exchange/rows/listed.ts';
import { byListedTests } from '../../src/languages/python/ecosystem/version-gates.ts';
import { listedMatcher } from '../../src/verify/listed-names.ts';
import { runSuite, statuses } from '../suites/support.ts';
import { commit, diff, folder } from '../support/files.ts';
import { lacks } from '../support/machine.ts';

/** The plan for a row whose patch adds a line to `edited`. */
function planOf(files, edited, failToPass, benchmark = 'Multi-SWE-bench') {
  const clone = folder();
  const task = {
    ...{ benchmark, repo: 'acme/app', base: commit(clone, files), createdAt: '2022-08-01' },
    patch: Buffer.from(diff(files, { ...files, [edited]: `${files[edited]}\n` })),
    ...{ testPatch: Buffer.alloc(0), failToPass, passToPass: [] },
  };
  return inferredPlan(task, 'app', clone, { cacheDir: folder(), clones: new Map(), recipes: {} });
}

const runsOf = ({ suites }) => suites.map(({ run }) => run).join('\n');

describe('only what holds a listed test is built and run', () => {
  const pom = (name, more = '') => `<project><groupId>g</groupId><artifactId>${name}</artifactId>${more}</project>`;
  const modules = {
    'pom.xml': pom('all', '<modules><module>api</module><module>gui</module></modules>'),
    'api/pom.xml': pom('api'),
    'api/src/test/java/g/api/BoxTest.java': 'class BoxTest { @Test void opens() {} }',
    'gui/pom.xml': pom('gui'),
    'gui/src/main/java/Gui.java': 'class Gui {}\n',
    'gui/src/test/java/g/gui/BoxTest.java': 'class BoxTest { @Test void draws() {} }',
  };

  it.for([
    [['g.api.BoxTest#opens', 'GoneTest'], ['api']],
    [['opens'], ['api']],
    [['BoxTest'], ['api', 'gui']],
  ])('Maven, for %j', async ([names, expected]) => {
    const plan = await planOf(modules, 'gui/src/main/java/Gui.java', names);
    expect(plan.suites.map(({ name }) => name)).toEqual(expected.map((name) => `app/${name}`));
    expect(plan.builds.app).toContain(`maven_build app ${expected.join(',')} app`);
  });

  it('Go, however far the package is from the change', async () => {
    const tests = (name) => `package p\nfunc Test${name}(t *testing.T) {}\n`;
    const files = { 'go.mod': 'module m\n', 'near/a.go': 'package p\n', 'near/a_test.go': tests('Near') };
    const plan = await planOf({ ...files, 'far/b_test.go': tests('Far') }, 'near/a.go', ['TestFar/x'], 'SWE-bench');
    expect(runsOf(plan)).toContain('m/far');
    expect(runsOf(plan)).not.toContain('m/near');
  });

  it.for([
    ['Python', { 'setup.py': 'setup(name="box")\n' }, 'box.py', 'tests/test_%.py', 'import box\ndef test_a(): pass\n'],
    ['npm', { 'package.json': '{"scripts":{"test":"mocha"}}' }, 'box.js', 'test/%.js', "require('../box'); it('a', f)"],
  ])('%s, though another file tests the changed one', async ([, manifest, source, pattern, code]) => {
    const [near, far] = ['box', 'far'].map((name) => pattern.replace('%', name));
    const files = { ...manifest, [source]: '\n', [near]: code, [far]: code };
    const run = runsOf(await planOf(files, source, [`${far}::test_a`], 'SWE-bench Pro'));
    expect(run).toContain(far);
    expect(run).not.toContain(near);
  });

  it('Cargo, with the documentation tests where one is listed', async () => {
    const crate = (name) => ({
      [`${name}/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "1.0.0"\n`,
      [`${name}/src/lib.rs`]: `#[test]\nfn ${name}_works() {}\n`,
    });
    const files = {
      'Cargo.toml': '[workspace]\nmembers = ["a", "b", "c"]',
      ...crate('a'),
      ...crate('b'),
      ...crate('c'),
    };
    const { suites } = await planOf(files, 'a/src/lib.rs', ['a_works', 'b/src/lib.rs - open (line 3)']);
    expect(suites.map(({ name, run }) => [name, run.includes('--doc')])).toEqual([
      ['app/a', false],
      ['app/b', true],
    ]);
  });
});

describe('listed files that are no test modules', () => {
  const files = {
    'box/__init__.py': '"""\n>>> 1 + 1\n2\n"""\n',
    'box/lid.py': 'def turn():\n    """\n    >>> turn()\n    1\n    """\n    return 2\n',
    'guide.md': '>>> 2 * 2\n4\n',
    'examples/test_shown.py': 'def test_it(): pass\n',
    'release.py': 'raise SystemExit\n',
  };
  const names = [
    'box/__init__.py::box',
    'box/lid.py::box.lid.turn',
    'guide.md::guide.md',
    'examples/test_shown.py::test_it',
  ];

  it("are given to a project's pytest, but for those that only a linter reads", async () => {
    const project = { ...files, 'pyproject.toml': '[project]\nname = "box"\n' };
    const run = runsOf(await planOf(project, 'box/lid.py', [...names, 'release.py::BLACK'], 'SWE-bench'));
    for (const word of ['--doctest-modules', '--doctest-glob', ...names.map((name) => name.split('::')[0])]) {
      expect(run).toContain(word);
    }
    expect(run).not.toContain('release.py');
  });

  it.skipIf(lacks('pytest'))('are run and found where there is no project', async () => {
    const run = runsOf(await planOf(files, 'box/lid.py', names, 'SWE-bench'));
    const report = await runSuite('junit', `PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 ${run}`, files);
    const match = listedMatcher(Object.keys(report.tests));
    expect(names.map((name) => match(name).map((id) => statuses(report)[id.slice(3)]))).toEqual([
      ['passed'],
      ['failed'],
      ['passed'],
      ['passed'],
    ]);
  });
});

describe('Python is one on which the listed test runs', () => {
  const test = 'def test_a(): pass\n';
  const below = (minor) => `pytest.mark.skipif(sys.version_info < (3, ${minor}), reason="old")`;

  it.for([
    [11, 'def test_a():\n    pytest.importorskip("tomllib")\n'],
    [11, `toml = pytest.importorskip('tomllib')\n${test}`],
    [11, `import tomllib\n${test}`],
    [10, `try:\n    import tomllib\nexcept ImportError:\n    import tomli\n${test}`],
    [12, `@${below(12)}\n@pytest.mark.slow\n${test}`],
    [12, `pytestmark = ${below(12)}\n${test}`],
    [11, `recent = ${below(11)}\n@recent\n${test}`],
    [10, `recent = ${below(11)}\n@recent\ndef test_b(): pass\n${test}`],
    [10, `@pytest.mark.parametrize("x", [\n    1,\n    pytest.param(2, marks=${below(12)}),\n])\n${test}`],
    [11, `NEW = sys.version_info >= (3, 11)\n@pytest.mark.skipif(not NEW, reason="old")\n${test}`],
    [9, `@pytest.mark.skipif(\n    sys.version_info[:2] > (3, 9),\n    reason="new",\n)\n${test}`],
    [11, 'def test_a():\n    if sys.version_info < (3, 11):\n        pytest.skip()\n'],
    [11, 'def test_a(parser): pass\n', '@pytest.fixture\ndef parser():\n    return pytest.importorskip("tomllib")\n'],
    [10, test, '@pytest.fixture\ndef parser():\n    return pytest.importorskip("tomllib")\n'],
    [12, `@skipUnless(sys.version_info >= (3, 12), "old")\nclass Box(TestCase):\n    ${test}`, '', 'Box::test_a'],
    [10, `class TestBox:\n    @${below(12)}\n    def test_b(self): pass\n    ${test}`, '', 'TestBox::test_a'],
    [12, `class TestBox:\n    def test_b(self): pass\n    @${below(12)}\n    ${test}`, '', 'TestBox::test_a'],
  ])('3.%i for %j', ([minor, code, conftest = '', title = 'test_a']) => {
    const texts = { 't/test_x.py': code, 'conftest.py': conftest };
    const head = { files: Object.keys(texts), text: (file) => texts[file] };
    const listed = listedTests({ failToPass: [`t/test_x.py::${title}`], passToPass: [] }, head, []);
    expect(byListedTests([10, 9, 8, 11, 12], [{ head, listed }])[0]).toBe(minor);
  });

  it('in the plan, where it is named as unittest does', async () => {
    const files = { 'setup.py': 'setup(name="box")\n', 'box.py': '\n', 'tests/test_x.py': `import tomllib\n${test}` };
    const { environment } = await planOf(files, 'box.py', ['test_a (tests.test_x.Box)'], 'SWE-bench');
    expect(environment.image).toBe('python:3.11-bookworm');
  });
});
