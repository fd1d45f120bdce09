import path from 'node:path';
import { distinct } from '../../../common/collections.ts';
import {
  everyRequirement,
  extrasOf,
  namedInAutomation,
  pinsOf,
  runtimeRequirements,
  testNeeds,
  withoutTools,
} from './declared.ts';
import { normalisePythonName } from './manifest.ts';
import { importsOf, moduleName, shippedModules, sourceRoots } from './modules.ts';
import { backendOf, type Project, type Tree } from './project.ts';
import { failsOnWarnings, pluginsFor } from './pytest.ts';
import { formatRequirement, isExact, parseRequirements, type Requirement } from './requirement.ts';

/** What assets/setup/python-install.py is asked for. Lists run from the most important to the least. */
export interface Needs {
  /** Setup fails without them. */
  required: string[];
  /** Left out, with a warning, when they cannot be had. */
  wanted: string[];
  /** Versions to prefer. */
  pins: string[];
  /** The modules that are worth compiling ahead, where they are installed. */
  imports: string[];
  warningsFail: boolean;
  projects: Map<Project, ProjectNeeds>;
}

interface ProjectNeeds {
  backend: string[];
  extras: string[];
  /** Names for which the metadata of the base is not to be heard. */
  settled: string[];
  /** For when its backend fails, and so gives no metadata. */
  guessed: string[];
}

/** assets/setup/python-pytest.py needs this, whatever a project pins. */
const OLDEST_RUNNER = 'pytest>=2.8';

/** Distributions whose module has another name. */
const DISTRIBUTIONS = new Map(
  Object.entries({ yaml: 'pyyaml', bs4: 'beautifulsoup4', pil: 'pillow', attr: 'attrs', sklearn: 'scikit-learn' }),
);
/** Importing one of these names means the standard library's module. */
const BACKPORT = /^(dataclasses|typing|asyncio|argparse|importlib|pathlib|contextvars|ipaddress|configparser|uuid)$/;
/** Safe to install on the strength of an import alone. Any other name might belong to a stranger. */
const COMMON = parseRequirements([
  'mock',
  'hypothesis',
  'pytest-asyncio',
  'freezegun',
  'six',
  'pyyaml',
  'nose',
  'requests',
]);

/** `suites` holds the test files that each project runs. */
export function needsOf(projects: readonly Project[], suites: ReadonlyMap<Project, string[]>): Needs {
  const downstreamFirst = projects.toReversed();
  const runtime = downstreamFirst.flatMap((project) => runtimeRequirements(project.head) ?? []);
  const added = downstreamFirst.flatMap(addedRequirements);
  const tested = downstreamFirst.filter((project) => suites.has(project));
  const forTests = tested.flatMap(({ head }) => testNeeds(head).requirements);
  const { extras, fromExtras } = followExtras(projects, [
    ...runtime,
    ...forTests,
    ...tested.map(({ name, head }) => ({ name, extras: testNeeds(head).extras, range: '', marker: '' })),
  ]);
  const inferred = tested.flatMap((project) => inferredRequirements(project, suites.get(project) ?? []));
  const declared = [...runtime, ...added, ...forTests, ...fromExtras];
  const optional = [
    ...forTests,
    ...fromExtras,
    ...inferred.filter(({ name }) => !declared.some((d) => d.name === name)),
  ];
  const isFromUrl = ({ range }: Requirement): boolean => range.startsWith('@');
  const listed = (requirements: Requirement[]): string[] => [
    ...new Set(requirements.filter(({ name }) => !projects.some((p) => p.name === name)).map(formatRequirement)),
  ];
  const pins = [...optional.filter(isExact), ...downstreamFirst.flatMap(({ head }) => pinsOf(head))];
  return {
    required: listed([...runtime.filter((each) => !isFromUrl(each)), ...parseRequirements([OLDEST_RUNNER])]),
    wanted: listed([
      ...runtime.filter(isFromUrl),
      ...added,
      // Two repositories seldom pin the same versions. A branch has moved on since the change.
      ...optional.flatMap((each) => (isExact(each) ? { ...each, range: '' } : isFromUrl(each) ? [] : each)),
      ...parseRequirements(['setuptools ; python_version < "3.12"']),
    ]),
    pins: listed(distinct(pins, nameOf).map((pin) => ({ ...pin, extras: [], marker: '' }))),
    imports: foreignImports(projects, suites),
    warningsFail: tested.some(({ head }) => failsOnWarnings(head)),
    projects: new Map(projects.map((project) => [project, projectNeeds(project, extras.get(project) ?? new Set())])),
  };
}

/** The pytest plugins that only the other projects ask for. They share one environment, and plugins can clash. */
export function foreignPlugins(project: Project, suites: ReadonlyMap<Project, string[]>): string[] {
  const own = [...declaredBy(project.head), ...inferredRequirements(project, suites.get(project) ?? [])];
  const others = [...suites.keys()].filter((other) => other !== project);
  const theirs = others.flatMap(({ head }) => declaredBy(head)).map(({ name }) => name);
  const isOwn = (name: string): boolean => own.some((each) => each.name === name);
  return [...new Set(theirs)].filter((name) => name.startsWith('pytest-') && !isOwn(name));
}

const nameOf = ({ name }: Requirement): string => name;

function declaredBy(tree: Tree): Requirement[] {
  return [...everyRequirement(tree), ...testNeeds(tree).requirements];
}

function projectNeeds(project: Project, extras: ReadonlySet<string>): ProjectNeeds {
  const { base, head } = project;
  const [before, after] = [base, head].map((tree) => parseRequirements(backendOf(tree).requires)) as [
    Requirement[],
    Requirement[],
  ];
  const inExtras = [...extras].flatMap((extra) => extrasOf(head).get(extra) ?? []);
  const settled = [...(runtimeRequirements(head) ?? []), ...addedRequirements(project), ...inExtras];
  return {
    backend: [...after, ...before.filter(({ name }) => !after.some((each) => each.name === name))].map(
      formatRequirement,
    ),
    extras: [...extras],
    settled: [...new Set(settled.map(({ name }) => name))],
    guessed: looseRequirements(head, 'runtime').map(formatRequirement),
  };
}

function looseRequirements(tree: Tree, scope?: string): Requirement[] {
  const dependencies = (tree.package?.dependencies ?? []).filter((each) => !scope || each.scope === scope);
  return parseRequirements(dependencies.map(({ name, constraint }) => `${name}${constraint}`));
}

/** What the change adds to a setup.py, or raises there. Setup runs on the base, so its backend cannot tell. */
function addedRequirements({ base, head, solution }: Project): Requirement[] {
  if (runtimeRequirements(head) || !solution.some((file) => /^setup\.(py|cfg)$|requirements/.test(file))) return [];
  const before = new Set(looseRequirements(base).map(formatRequirement));
  const candidates = [...looseRequirements(head, 'runtime'), ...withoutTools(looseRequirements(head, 'development'))];
  return distinct(
    candidates.filter((each) => !before.has(formatRequirement(each))),
    nameOf,
  );
}

/** A sibling is never installed, so what its extras would bring has to be asked for by name. */
function followExtras(
  projects: readonly Project[],
  requirements: Requirement[],
): { extras: Map<Project, Set<string>>; fromExtras: Requirement[] } {
  const extras = new Map(projects.map((project) => [project, new Set<string>()]));
  const fromExtras: Requirement[] = [];
  const follow = (requirement: Requirement): void => {
    for (const [project, known] of extras) {
      for (const extra of project.name === requirement.name ? requirement.extras : []) {
        if (known.has(extra)) continue;
        known.add(extra);
        const listed = extrasOf(project.head).get(extra) ?? [];
        const brought = extra === 'dev' ? withoutTools(listed) : listed;
        fromExtras.push(...brought);
        brought.forEach(follow);
      }
    }
  };
  requirements.forEach(follow);
  return { extras, fromExtras };
}

/** These test files, and what they may load of the tests' own. */
function withSupport(head: Tree, files: readonly string[]): string[] {
  const isAbove = (conftest: string): boolean =>
    files.some((file) => file.startsWith(conftest.slice(0, -'conftest.py'.length)));
  const conftests = head.files.filter((file) => path.posix.basename(file) === 'conftest.py' && isAbove(file));
  const helpers = head.files.filter((file) => /^(tests?|testing)\/(\w+\/)?(?!test_)\w+(?<!_test)\.py$/.test(file));
  return [...files, ...conftests, ...helpers];
}

/** What the shipped source and the chosen tests import from outside the projects. */
function foreignImports(projects: readonly Project[], suites: ReadonlyMap<Project, string[]>): string[] {
  const topOf = (name = ''): string => name.split('.')[0] ?? '';
  const own = new Set(projects.flatMap(({ head }) => shippedModules(head).map(topOf)));
  const names = projects.flatMap((project) => {
    const { head } = project;
    const roots = sourceRoots(head);
    const shipped = head.files.filter((file) => own.has(topOf(moduleName(file, roots))));
    const files = [...shipped, ...withSupport(head, suites.get(project) ?? [])];
    return files.flatMap((file) => importsOf(head, head.text(file) ?? '', moduleName(file, roots)));
  });
  return [...new Set(names)].filter((name) => !own.has(topOf(name)) && !name.endsWith('__main__')).sort();
}

/** What the tests and the changed source import, of all that the project declares anywhere. */
function inferredRequirements({ head, solution }: Project, files: readonly string[]): Requirement[] {
  const changed = solution.filter((file) => file.endsWith('.py') && !/^(docs?\/|setup\.py)/.test(file));
  const sources = [...withSupport(head, files), ...changed].map((file) => head.text(file) ?? '');
  const modules = sources
    .flatMap((source) => importsOf(head, source))
    .map((name) => normalisePythonName(name.split('.')[0] ?? ''));
  const imported = new Set(
    [...new Set(modules)].flatMap((name) => [DISTRIBUTIONS.get(name) ?? name, `python-${name}`, `py${name}`]),
  );
  const known = [...everyRequirement(head), ...namedInAutomation(head), ...COMMON].filter(
    ({ name }) => imported.has(name) && !BACKPORT.test(name),
  );
  const testsRequire = /tests_require/.test(`${head.text('setup.py')}${head.text('setup.cfg')}`);
  const plugins = testsRequire ? looseRequirements(head).filter(({ name }) => name.startsWith('pytest-')) : [];
  const declared = declaredBy(head).map(({ name }) => name);
  return distinct([...known, ...plugins, ...parseRequirements(pluginsFor(head, sources, declared))], nameOf);
}
