import path from 'node:path/posix';
import picomatch from 'picomatch';
import { parse } from 'shell-quote';
import { groupBy } from '../../../common/collections.ts';
import { commandLine, quote } from '../../../common/shell-words.ts';
import { type Snapshot, TOOLS } from '../../shared/ecosystem.ts';
import { looseToml, type Table, tableAt, textsOf } from '../../shared/loose.ts';
import { isTestPath } from '../files.ts';
import { linesOf } from './ini.ts';
import type { Project, Tree } from './project.ts';
import { toxOf } from './tox.ts';

const TEST_MODULES = ['test_*.py', '*_test.py', 'tests.py', '*_tests.py', 'tests_*.py'];
const HOLDS_TESTS = /^\s*(?:async +)?def +test|^class +(?:Test|\w+\(.*Test)/m;

/** Coverage, linters, parallel or partial runs, and other reports: options with a value, and then those without. */
const UNWANTED_WITH_VALUE =
  /^(-n|--numprocesses|--dist|--maxprocesses|--maxfail|--cov(-report|-config|-fail-under|-context)?|--junit-?xml|--html)$/;
const UNWANTED =
  /^(-x$|-n\w|--(exitfirst|numprocesses|dist|maxprocesses|maxfail|(no-)?cov|junit|html|flake|pep8|black|isort|mypy$|pylint|ruff|pdb|lf|ff|sw))/;

const CALLS_PYTEST = /^(pyproject\.toml|tox\.ini|Makefile|\.github\/workflows\/[^/]+)$/;

/** A sign of a plugin, its name, and others that give the same sign. */
const PLUGINS: [RegExp, string, ...string[]][] = [
  [/\basyncio[_-]mode\b|\bmark\.asyncio\b/, 'pytest-asyncio'],
  [/--timeout\b|^timeout$|\bmark\.timeout\b/m, 'pytest-timeout'],
  [/--benchmark-/, 'pytest-benchmark', 'pytest-speed'],
  [/\bdef test\w*\([^)]*\bmocker\b/, 'pytest-mock'],
  [/\bmark\.django_db\b/, 'pytest-django'],
];

/** From the first file that pytest would take its settings from. */
function settingsOf({ ini, pyproject, text, root }: Tree): Table {
  const tool = tableAt(pyproject, 'tool', 'pytest');
  const places = [
    looseToml(text('pytest.toml') ?? '').pytest,
    ini('pytest.ini').pytest,
    tool.ini_options ?? tool,
    ini('tox.ini').pytest,
    ini('setup.cfg')['tool:pytest'] ?? ini('setup.cfg').pytest,
  ];
  const own = places.map((place) => tableAt(place)).find((table) => Object.keys(table).length > 0);
  return own ?? (root ? { ...settingsOf(root), testpaths: [] } : {});
}

function wordsOf(value: unknown): string[] {
  if (typeof value !== 'string') return textsOf(value);
  return parse(linesOf(value).join(' '), (name) => `$${name}`).flatMap((word) =>
    typeof word === 'string' ? word : 'pattern' in word ? word.pattern : [],
  );
}

/** The files that pytest is to be given, of all that it could be. */
export function testModules({ head, tests }: Project): string[] {
  const settings = settingsOf(head);
  const patterns = wordsOf(settings.python_files);
  const isNamed = picomatch((patterns.length > 0 ? patterns : TEST_MODULES).map((pattern) => `**/${pattern}`));
  const roots = wordsOf(settings.testpaths).map((root) => root.replace(/^\.\/|\/$/g, ''));
  const isInRoots =
    roots.length > 0 && !roots.includes('.') ? picomatch(roots.flatMap((r) => [r, `${r}/**`])) : undefined;
  const skipped = [...wordsOf(settings.norecursedirs), 'examples', 'docs', 'doc', 'benchmarks', 'fixtures', 'data'];
  const isSkipped = picomatch(skipped.map((folder) => `**/${folder}/**`));
  return head.files.filter((file) => {
    if (!file.endsWith('.py') || /(^|\/)(conftest|__init__)\.py$/.test(file)) return false;
    const holdsTests = (): boolean => HOLDS_TESTS.test(head.text(file) ?? '');
    // A changed file counts wherever it is, unless it is a sample that other tests read.
    if (tests.includes(file) && holdsTests() && (isNamed(file) || patterns.length === 0)) {
      return !/(^|\/)(examples?(_\w+)?|fixtures)\//.test(file) || (isInRoots?.(file) !== false && !isSkipped(file));
    }
    return (
      isNamed(file) &&
      (isInRoots?.(file) ?? true) &&
      !isSkipped(file) &&
      (/(^|\/)test_[^/]*$/.test(file) || holdsTests())
    );
  });
}

/** One pytest cannot import two files as the same module, so such twins go to further runs. A test folder's comes first. */
export function runsOf(tree: Tree, files: readonly string[]): string[][] {
  if (wordsOf(settingsOf(tree).addopts).some((word) => word.endsWith('importlib'))) return [[...files]];
  const moduleOf = (file: string): string => {
    let root = path.dirname(file);
    while (root !== '.' && tree.text(`${root}/__init__.py`) !== undefined) root = path.dirname(root);
    return path.relative(root, file);
  };
  const isElsewhere = (file: string): number => Number(!isTestPath(`${path.dirname(file)}/x`));
  const twins = groupBy(
    files.toSorted((a, b) => isElsewhere(a) - isElsewhere(b)),
    moduleOf,
  );
  const runs = groupBy(files, (file) => twins.get(moduleOf(file))?.indexOf(file) ?? 0);
  return [...runs].sort(([a], [b]) => a - b).map(([, run]) => run);
}

/** The plugins that the settings and these sources plainly rely on. */
export function pluginsFor(tree: Tree, sources: readonly string[], declared: readonly string[]): string[] {
  const settings = settingsOf(tree);
  const texts = [
    Object.keys(settings).join('\n'),
    wordsOf(settings.addopts).join(' '),
    ...asyncioModeOf(tree),
    ...sources,
  ];
  return PLUGINS.flatMap(([sign, plugin, ...alike]) =>
    texts.some((text) => sign.test(text)) && !alike.some((name) => declared.includes(name)) ? plugin : [],
  );
}

export function failsOnWarnings(tree: Tree): boolean {
  const { filterwarnings, addopts } = settingsOf(tree);
  return [filterwarnings, addopts].flatMap(wordsOf).some((word) => /^(-W)?error\b/.test(word));
}

/** In strict mode a plain async fixture is never awaited, and some projects turn that off only where they call pytest. */
function asyncioModeOf(tree: Tree): string[] {
  const { asyncio_mode, addopts } = settingsOf(tree);
  if (asyncio_mode || wordsOf(addopts).some((word) => word.startsWith('--asyncio-mode'))) return [];
  const callers = tree.files.filter((file) => CALLS_PYTEST.test(file));
  const isAuto = callers.some((file) => /--asyncio-mode[= ]auto\b/.test(tree.text(file) ?? ''));
  return isAuto ? ['--asyncio-mode=auto'] : [];
}

export function pytestCommand(
  tree: Tree,
  files: readonly string[],
  without: readonly string[] = [],
  options: readonly string[] = [],
): string {
  const words = [...wordsOf(settingsOf(tree).addopts), ...asyncioModeOf(tree), ...options];
  const isValue = (word: string, index: number): boolean =>
    !word.startsWith('-') && UNWANTED_WITH_VALUE.test(words[index - 1] ?? '');
  const isUnwanted = (word: string, index: number): boolean =>
    UNWANTED.test(word) || UNWANTED_WITH_VALUE.test(word) || isValue(word, index);
  const addopts = commandLine(words.filter((word, index) => !isUnwanted(word, index)));
  const run = [`python "${TOOLS}/python/run_pytest.py" ${quote(`--addopts=${addopts}`)}`, ...files.map(quote)];
  const plugins = without.length > 0 ? [`LOCKSTEP_WITHOUT_PLUGINS=${quote(without.join(' '))}`] : [];
  return ['PYTHONHASHSEED=0', ...plugins, ...toxVariables(tree), run.join(' \\\n  ')].join(' ');
}

/** Those that are plain values, and do not bear on paths, coverage or the interpreter's own checks. */
function toxVariables(tree: Tree): string[] {
  return toxOf(tree).variables.flatMap((line) => {
    const [, name, value = ''] =
      /^(?!PYTHON|COVERAGE|PIP_|UV_|PATH|PYTEST_)([A-Z_]\w*)\s*=\s*([^{}$]*)$/.exec(line) ?? [];
    return name ? `${name}=${quote(value)}` : [];
  });
}

/** Corrects the common rules where Python's habits differ. */
export function isPythonTest(file: string, snapshot: Snapshot): boolean | undefined {
  const holdsTests = (each: string): boolean => each.endsWith('.py') && HOLDS_TESTS.test(snapshot.text(each) ?? '');
  if (/(^|\/)(tests?[-_]requirements|requirements[-_/]tests?(ing)?)\.(txt|in)$/.test(file)) return true;
  if (/^test\.py$|(^|\/)(tests|\w+_tests|tests_\w+)\.py$/.test(file) && holdsTests(file)) return true;
  // A library's own helpers for testing, such as django/test/ or lib/test_utils.py, are source.
  const [, parent, entry] = /^(.+?)\/(test\/|test_\w+\.py$)/.exec(file) ?? [];
  if (!file.endsWith('.py') || isTestPath(`${parent}/x`) || snapshot.text(`${parent}/__init__.py`) === undefined) {
    return undefined;
  }
  return snapshot.files.some((each) => each.startsWith(`${parent}/${entry}`) && holdsTests(each)) ? undefined : false;
}
