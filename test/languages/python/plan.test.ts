import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isTestPath } from '../../../src/analysis/file-roles.ts';
import { loadImportReader } from '../../../src/analysis/outline.ts';
import { isManifest, packagesIn } from '../../../src/languages/index.ts';
import { python } from '../../../src/languages/python/ecosystem/index.ts';
import {
  formatRequirement,
  parseRequirements,
  poetryRange,
} from '../../../src/languages/python/ecosystem/requirement.ts';

const APP = '[project]\nname = "app"\n';
const A_TEST = 'def test_it(): pass\n';

const importsIn = await loadImportReader(['a.py']);

function snapshot(files) {
  const texts = new Map(Object.entries(files));
  const packages = packagesIn(new Map([...texts].filter(([file]) => isManifest(file))));
  return { files: [...texts.keys()], text: (file) => texts.get(file), packages, importsIn, submodules: new Map() };
}

/** The plan for one repository, with `needs`: what its setup asks the installer for. */
function plan(before, after = {}, { date = '2024-06-01', tests = 'related' } = {}) {
  const base = { 'pyproject.toml': APP, 'app/__init__.py': '', 'app/core.py': '', ...before };
  const edits = { 'app/core.py': 'def parse_all(): pass', 'tests/test_new.py': A_TEST, ...after };
  const paths = Object.keys(edits);
  const repo = {
    name: 'app',
    base: snapshot(base),
    head: snapshot({ ...base, ...edits }),
    solution: paths.filter((file) => !isTestPath(file)),
    tests: paths.filter(isTestPath),
  };
  const result = python.plan([repo], { repos: [repo], date: new Date(date), tests });
  return { ...result, needs: JSON.parse(/plan\.json" <<\S+\n(.*?)\nEND/s.exec(result.setup)[1]) };
}

const filesOf = ({ suites }) => suites.flatMap(({ run }) => run.split(' \\\n  ').slice(1));

test.each([
  ['cffi_modules=["build.py:ffi"]', true],
  ['ext_modules=[]', false],
])('with %s and no C of its own, a project is compiled in every cell: %s', (argument, isCompiled) => {
  expect(plan({ 'setup.py': `setup(${argument})` }).setup).toContain(`"native":${isCompiled}`);
});

test("asyncio's mode is that of the project's own call of pytest, unless its settings have one", () => {
  const Makefile = 'test:\n\tpytest --asyncio-mode auto\n';
  const isAuto = (files) => plan(files).suites[0].run.includes('--asyncio-mode=auto');
  const strict = { Makefile, 'pytest.ini': '[pytest]\nasyncio_mode = strict' };
  expect([{ Makefile }, strict, {}].map(isAuto)).toEqual([true, false, false]);
  expect(plan({ Makefile }).needs.wanted).toContain('pytest-asyncio');
});

test('test files that would be imported under one name run apart', () => {
  const runs = (files) => plan(files, {}, { tests: 'all' }).suites.map((suite) => filesOf({ suites: [suite] }));
  const twin = { 'bench/test_new.py': A_TEST };
  expect(runs(twin)).toEqual([['tests/test_new.py'], ['bench/test_new.py']]);
  expect(runs({ ...twin, 'bench/__init__.py': '' })).toHaveLength(1);
  expect(runs({ ...twin, 'pytest.ini': '[pytest]\naddopts = --import-mode=importlib' })).toHaveLength(1);
});

test.each([
  ['the one of the time', '2022-06-01', '', '3.10'],
  ['3.6 for anything older', '2014-01-01', '', '3.6'],
  ['no earlier than is required', '2022-06-01', 'requires-python = ">=3.11"', '3.11'],
  ['no later than is allowed', '2024-06-01', 'requires-python = ">=3.7,<3.10"', '3.9'],
  ['of a series that has one allowed release', '2024-06-01', 'requires-python = "==3.9.7"', '3.9'],
  ['not of a series that is ruled out', '2024-06-01', 'requires-python = ">=3.8.*, !=3.12.*,"', '3.11'],
  ['as Poetry allows', '2024-06-01', '[tool.poetry.dependencies]\npython = "~3.8"', '3.8'],
  ['not held by a comment', '2024-06-01', '# requires-python = "<3.8"', '3.12'],
  [
    'held back only a little by classifiers',
    '2024-06-01',
    'classifiers = ["Programming Language :: Python :: 3.5"]',
    '3.10',
  ],
])('Python is %s', (_, date, line, version) => {
  expect(plan({ 'pyproject.toml': APP + line }, {}, { date }).image).toMatch(`python:${version}-`);
});

test('setup compiles what the source and the chosen tests import, or all where a warning would fail them', () => {
  const files = {
    'app/store.py': 'import app.core\nfrom . import core\ndef load(): import lazy.part',
    'docs/conf.py': 'import sphinx',
    'tests/conftest.py': 'import aid',
  };
  expect(plan(files).needs).toMatchObject({ imports: ['aid', 'lazy.part'], warningsFail: false });
  for (const setting of ['filterwarnings =\n  error\n  ignore:old', 'addopts = -Werror']) {
    expect(plan({ 'pytest.ini': `[pytest]\n${setting}` }).needs.warningsFail).toBe(true);
  }
});

describe('what the tests need', () => {
  const pyproject = (text) => ({ 'pyproject.toml': APP + text });
  test.each([
    ['an extra', pyproject('[project.optional-dependencies]\ntest = ["aid"]\ndocs = ["other"]')],
    ['an extra of an extra', pyproject('[project.optional-dependencies]\ntests = ["app[cli]"]\ncli = ["aid"]')],
    ['a group', pyproject('[dependency-groups]\ntests = [{include-group = "x"}]\nx = ["aid"]\ntyping = ["other"]')],
    ['a list for development, less its tools', pyproject('[dependency-groups]\ndev = ["aid", "ruff", "tox-uv"]')],
    ["Poetry's groups", pyproject('[tool.poetry.group.test.dependencies]\naid = "*"')],
    ["Hatch's environments", pyproject('[tool.hatch.envs.default]\ndependencies = ["aid"]')],
    ['tox.ini', { 'tox.ini': '[testenv]\ndeps =\n  # why\n  aid\n  old: other\n[testenv:lint]\ndeps = other' }],
    [
      'tox in pyproject.toml',
      pyproject('[tool.tox.env_run_base]\ndependency_groups = ["x"]\n[dependency-groups]\nx = ["aid"]'),
    ],
    [
      'a tox section that another refers to',
      { 'tox.ini': '[base]\ndeps = !pypy: aid\n[testenv]\ndeps = {[base]deps}' },
    ],
    ['setup.cfg', { 'setup.cfg': '[options.extras_require]\ntesting =\n  aid' }],
    [
      'an included file',
      { 'requirements/tests.txt': '-r base.txt', 'requirements/base.txt': '-r tests.txt\naid # why' },
    ],
    [
      'the CI files',
      { ...pyproject('[project.optional-dependencies]\nfast = ["aid"]'), '.travis.yml': 'pip install .[fast]' },
    ],
    [
      'any list, if a test imports it',
      { 'docs/requirements.txt': 'aid\nother', 'tests/conftest.py': 'import aid, stranger' },
    ],
  ])('is found in %s', (_, files) => {
    expect(plan(files).needs.wanted).toEqual(['aid', expect.stringMatching(/^setuptools/)]);
  });

  test('a list of any name counts when it has pytest and no other is for tests', () => {
    expect(plan({ 'requirements.txt': 'aid\nmkdocs\npytest' }).needs.wanted.slice(0, 2)).toEqual(['aid', 'pytest']);
  });

  test("a project in a subfolder falls back on its repository's lists and settings", () => {
    const root = '[dependency-groups]\ndev = ["aid"]\n[tool.pytest.ini_options]\naddopts = "--import-mode=importlib"';
    const before = { 'pyproject.toml': root, 'libs/a/pyproject.toml': '[project]\nname = "a"' };
    const { suites, needs } = plan(before, { 'libs/a/tests/test_a.py': A_TEST, 'tests/test_new.py': '' });
    expect(suites.at(-1)).toMatchObject({ dir: 'app/libs/a', run: expect.stringContaining('--import-mode') });
    expect(needs.wanted).toContain('aid');
  });

  test('pins and lock files only state a preference', () => {
    const { needs } = plan({
      'test-requirements.txt': 'aid==1.0 \\\n  --hash=sha256:00\n',
      'uv.lock': '[[package]]\nname = "deep"\nversion = "2.0"\n[[package]]\nname = "app"\nversion = "1"',
    });
    expect(needs).toMatchObject({ wanted: ['aid', expect.anything()], pins: ['aid==1.0', 'deep==2.0'] });
  });

  test('what the change adds to a setup.py is installed too', () => {
    const setup = (list) => ({ 'pyproject.toml': '', 'setup.py': `setup(name="app", install_requires=${list})` });
    expect(plan(setup('["old"]'), setup('["old", "new>=2"]')).needs.wanted).toContain('new>=2');
  });
});

test.each([
  ['^1.2.3', '>=1.2.3,<2'],
  ['^0.2', '>=0.2,<0.3'],
  ['~1.2.3', '>=1.2.3,<1.3'],
  ['1.4', '==1.4'],
  ['>= 1, < 3', '>=1,<3'],
  ['^1 || ^2', ''],
])("Poetry's %s is %j", (range, expected) => {
  expect(poetryRange(range)).toBe(expected);
});

test('a requirement reads the same once it has been written out', () => {
  const part = fc.constantFrom(
    'Foo_bar',
    '[a, b]',
    '>=1',
    ', <2',
    ' (==3)',
    ' ; os_name == "nt"',
    ' @ https://x/y',
    ' ',
  );
  const property = fc.property(fc.array(part), (parts) => {
    const read = parseRequirements([parts.join('')]);
    expect(parseRequirements(read.map(formatRequirement))).toEqual(read);
  });
  fc.assert(property);
});

describe('the tests', () => {
  const tests = {
    'app/web.py': 'from . import core',
    'app/other.py': '',
    'tests/test_through.py': `from app.web import x\n${A_TEST}`,
    'tests/test_unrelated.py': `import app.other\n${A_TEST}`,
    'tests/test_reads.py': `import os\nopen("cookies.md")\n${A_TEST}`,
    'tests/helpers.py': 'import app.core',
    'examples/test_sample.py': `import app.core\n${A_TEST}`,
  };

  test('are the changed ones, the readers of a changed fixture, and those that reach the changed source', () => {
    const files = filesOf(plan(tests, { 'tests/fixtures/cookies.md': 'new' }));
    expect(files).toEqual(['tests/test_new.py', 'tests/test_reads.py', 'tests/test_through.py']);
  });

  test('are all of them when that is asked for', () => {
    expect(filesOf(plan(tests, {}, { tests: 'all' }))).toHaveLength(4);
  });

  test('are cut to the closest, with a note, when all of them reach the change', () => {
    const many = Object.fromEntries([...'abcdefgh'].map((name) => [`tests/test_${name}.py`, 'import app.web']));
    const result = plan({ ...tests, ...many, 'tests/test_z.py': 'import app.web\nparse_all()' });
    expect(filesOf(result)).toHaveLength(7);
    expect(filesOf(result)).toContain('tests/test_z.py');
    expect(result.notes).toEqual([expect.stringContaining('4 less closely related')]);
  });

  test('run without coverage, lint, workers or a stop at the first failure', () => {
    const ini = '[pytest]\naddopts = -x --cov app --cov-report=xml -n auto --flake8\n  -m "not slow" --maxfail 2';
    expect(plan({ 'pytest.ini': ini }).suites[0].run).toContain(String.raw`'--addopts=-m '\''not slow'\''' \ `.trim());
  });
});

test.each([
  ['app/test/client.py', false],
  ['app/test_utils.py', false],
  ['app/test_core.py', undefined],
  ['app/test.py', undefined],
  ['app/tests.py', true],
  ['test_requirements.txt', true],
])('whether %s is a test is %s, beyond the common rules', (file, expected) => {
  const helpers = { 'app/test/client.py': '', 'app/test_utils.py': '', 'app/test.py': 'class TestClient: pass' };
  const files = { 'app/__init__.py': '', ...helpers, 'app/test_core.py': A_TEST, 'app/tests.py': A_TEST };
  expect(python.isTest(file, snapshot(files))).toBe(expected);
});

test("each project's tests run without the plugins that only its sibling asks for", () => {
  const repos = Object.entries({ core: '"pytest-speed", "pytest-mock"', app: '"pytest-benchmark", "pytest-mock"' }).map(
    ([name, plugins]) => {
      const settings = `[dependency-groups]\ntest = [${plugins}]\n[tool.pytest.ini_options]\naddopts = "--benchmark-disable"\n`;
      const base = { 'pyproject.toml': `[project]\nname = "${name}"\n${settings}`, [`${name}/__init__.py`]: '' };
      const head = snapshot({ ...base, 'tests/test_new.py': A_TEST });
      return { name, base: snapshot(base), head, solution: [`${name}/__init__.py`], tests: ['tests/test_new.py'] };
    },
  );
  const { suites } = python.plan(repos, { repos, date: new Date('2024-06-01'), tests: 'related' });
  expect(suites.map(({ run }) => /WITHOUT_PLUGINS=(\S+)/.exec(run)[1])).toEqual(['pytest-benchmark', 'pytest-speed']);
});
