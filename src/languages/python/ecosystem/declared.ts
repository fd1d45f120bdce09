import { looseToml, type Table, tableAt, textOf, textsOf } from '../../shared/loose.ts';
import { captured } from '../../shared/protection.ts';
import { linesOf } from './ini.ts';
import { normalisePythonName } from './manifest.ts';
import type { Tree } from './project.ts';
import { expandIncludes, fromPoetry, isExact, namesIn, parseRequirements, type Requirement } from './requirement.ts';
import { toxOf } from './tox.ts';

// What a project says that it needs, wherever it says so. A setup.py is left to its backend, in the sandbox.

const FOR_TESTS = /(^|[-_/.])(tests?|testing|unittests?)([-_/.]|$)/;
const FOR_DEVELOPMENT = /(^|[-_/.])(dev|devel|develop|development|ci|default)([-_/.]|$)/;
const NOT_FOR_US = /doc|rtd|lint|style|typ(e|ing)|mypy|bench|min|lowest|oldest|upstream|latest|release|example|fuzz/;
const REQUIREMENTS_FILE = /^(?:[^/]+\/)?(?:requirements\/[^/]+|[^/]*requirements[^/]*)\.(?:txt|in|pip)$/;
const TEST_EXTRA = /['"]test(s|ing)?['"]\s*(:|\]\s*=)/;
const TOOL =
  /^(pre-commit|tox|nox|ruff|black|isort|mypy|pyright|pylint|flake8|pyflakes|twine|sphinx|mkdocs|types|ipython|ipdb|jupyter\w*|codecov|coveralls|pip|maturin)($|-)/;

/** Undefined when only the backend can tell. */
export function runtimeRequirements(tree: Tree): Requirement[] | undefined {
  const { pyproject } = tree;
  const flit = tableAt(pyproject, 'tool', 'flit', 'metadata');
  const poetry = tableAt(pyproject, 'tool', 'poetry').dependencies;
  const listed = tableAt(pyproject, 'project').dependencies ?? flit.requires;
  const configured = tree.ini('setup.cfg').options?.install_requires;
  if (listed) return parseRequirements(textsOf(listed));
  if (poetry) return fromPoetry(poetry);
  if (configured && !configured.startsWith('file:')) return parseRequirements(linesOf(configured));
  return tree.package?.name ? undefined : parseRequirements(fileLines(tree, 'requirements.txt'));
}

export function extrasOf(tree: Tree): Map<string, Requirement[]> {
  const { pyproject } = tree;
  const poetry = tableAt(pyproject, 'tool', 'poetry');
  const optional = fromPoetry(poetry.dependencies, { optional: true });
  const ofPoetry = (list: unknown): Requirement[] =>
    optional.filter(({ name }) => textsOf(list).map(normalisePythonName).includes(name));
  const listed = {
    ...tableAt(pyproject, 'tool', 'flit', 'metadata', 'requires-extra'),
    ...tableAt(pyproject, 'project', 'optional-dependencies'),
  };
  return new Map([
    ...byName(tableAt(poetry, 'extras'), ofPoetry),
    ...byName(tree.ini('setup.cfg')['options.extras_require'] ?? {}, (text) =>
      parseRequirements(linesOf(textOf(text))),
    ),
    ...byName(listed, (list) => parseRequirements(textsOf(list))),
  ]);
}

function byName(table: Table, read: (value: unknown) => Requirement[]): [string, Requirement[]][] {
  return Object.entries(table).map(([name, value]) => [normalisePythonName(name), read(value)]);
}

/** Dependency groups of every tool, and requirements files under their paths. */
function groupsOf(tree: Tree): [string, Requirement[]][] {
  const tool = tableAt(tree.pyproject, 'tool');
  const standard = tableAt(tree.pyproject, 'dependency-groups');
  const flatten = (list: unknown, depth = 0): string[] =>
    [list ?? []].flat().flatMap((item) => {
      const included = textOf(tableAt(item)['include-group']);
      return included && depth < 8 ? flatten(standard[included], depth + 1) : (textOf(item) ?? []);
    });
  const listed = (list: unknown): Requirement[] => parseRequirements(flatten(list));
  const ofHatch = (env: unknown): Requirement[] =>
    listed([tableAt(env).dependencies, tableAt(env)['extra-dependencies']].flatMap(textsOf));
  const files = tree.files.filter((file) => REQUIREMENTS_FILE.test(file));
  return [
    ...byName(standard, listed),
    ...byName({ dev: tableAt(tool, 'uv')['dev-dependencies'] ?? tableAt(tool, 'rye')['dev-dependencies'] }, listed),
    ...byName(tableAt(tool, 'pdm', 'dev-dependencies'), listed),
    ...byName(tableAt(tool, 'hatch', 'envs'), ofHatch),
    ...byName(tableAt(tool, 'poetry', 'group'), (group) => fromPoetry(tableAt(group).dependencies)),
    ...byName({ dev: tableAt(tool, 'poetry')['dev-dependencies'] }, (table) => fromPoetry(table)),
    ...files.map((file): [string, Requirement[]] => [file, parseRequirements(fileLines(tree, file))]),
  ];
}

function fileLines({ dir, snapshot }: Tree, file: string): string[] {
  return expandIncludes([`-r ${file}`], dir, snapshot);
}

function automationOf({ snapshot }: Tree): string {
  const automation = /^(\.github\/workflows\/.*|\.travis\.yml|noxfile\.py|tox\.ini|[^/]*requirements[^/]*\.txt)$/;
  return snapshot.files.flatMap((file) => (automation.test(file) && snapshot.text(file)) || []).join('\n');
}

/** The extras that the project's automation installs with it, as in `pip install .[cli,test]`. */
function extrasInAutomation(tree: Tree): string[] {
  const found = automationOf(tree).matchAll(/(?<![\w.])\.\[([\w, -]+)\]|--extra[ =]([\w-]+)/g);
  return [...found].flatMap((m) => namesIn(m[1] ?? m[2] ?? ''));
}

/** The packages that its automation installs by name, as in `pip install pytest numpy`. */
export function namedInAutomation(tree: Tree): Requirement[] {
  const words = captured(automationOf(tree), /\bpip3? install ([^\n#&|;]+)/g).flatMap((line) => line.split(/\s+/));
  return parseRequirements(words.flatMap((word) => /^["']?([a-z][\w-]*)(?:$|["'<>=~[])/i.exec(word)?.[1] ?? []));
}

/** What its tests need. Lists meant for development count only when there is none for tests. */
export function testNeeds(tree: Tree): { requirements: Requirement[]; extras: string[] } {
  const tox = toxOf(tree);
  const groups = [...groupsOf(tree), ...(tree.root ? groupsOf(tree.root) : [])].filter(
    ([name]) => !NOT_FOR_US.test(name),
  );
  const from = (isChosen: (name: string, list: Requirement[]) => boolean): Requirement[] =>
    groups.flatMap(([name, list]) => (isChosen(name, list) ? list : []));
  const extras = [...extrasOf(tree).keys()].filter((name) => FOR_TESTS.test(name) && !NOT_FOR_US.test(name));
  const explicit = [
    ...parseRequirements(tox.lines),
    ...from((name) => FOR_TESTS.test(name) || tox.groups.includes(name)),
  ];
  const hasOwnList = extras.length > 0 || hasPytest(explicit) || TEST_EXTRA.test(tree.text('setup.py') ?? '');
  const fallback = hasOwnList ? [] : from((name, list) => FOR_DEVELOPMENT.test(name) || hasPytest(list));
  const automated = extrasInAutomation(tree).filter((name) => !NOT_FOR_US.test(name) && !FOR_DEVELOPMENT.test(name));
  return {
    requirements: withoutTools([...explicit, ...fallback]),
    extras: [
      ...new Set([...tox.extras, ...extras, ...automated, 'test', 'tests', 'testing', ...(hasOwnList ? [] : ['dev'])]),
    ],
  };
}

function hasPytest(requirements: Requirement[]): boolean {
  return requirements.some(({ name }) => name === 'pytest');
}

/** Less linters, and tools for documents and releases. */
export function withoutTools(requirements: Requirement[]): Requirement[] {
  return requirements.filter(({ name }) => !TOOL.test(name));
}

/** Everything that it mentions, for whatever purpose. */
export function everyRequirement(tree: Tree): Requirement[] {
  const loose = (tree.package?.dependencies ?? []).map(({ name }) => name);
  return [...[...extrasOf(tree), ...groupsOf(tree)].flatMap(([, list]) => list), ...parseRequirements(loose)];
}

/** The versions in its lock file, or in that of the repository around it, and in its pinned requirements. */
export function pinsOf(tree: Tree): Requirement[] {
  const locks = ['uv.lock', 'poetry.lock', 'pdm.lock'].map((file) => tree.text(file) ?? tree.snapshot.text(file) ?? '');
  const locked = locks.flatMap((text) => [looseToml(text).package ?? []].flat().map((entry) => tableAt(entry)));
  const lines = locked.map(({ name, version }) => `${name}==${version}`).filter((line) => /==\d/.test(line));
  const plain = parseRequirements(fileLines(tree, 'requirements.txt'));
  return [...parseRequirements(lines), ...testNeeds(tree).requirements, ...plain].filter(isExact);
}
