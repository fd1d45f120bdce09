import { BuildError, type Change, type Ecosystem, type Plan, type RepoChange } from '../../shared/ecosystem.ts';
import { textOf } from '../../shared/loose.ts';
import { buildScript } from './builds.ts';
import { callHelper, NPM_TOOLS, writeHelpers } from './helpers.ts';
import { ImportGraph } from './imports.ts';
import { installationsOf, linksOf } from './install.ts';
import { RUNNERS } from './invocation.ts';
import { npmManifests } from './manifest.ts';
import { MODERN_NPM, nodeFor } from './node-version.ts';
import { npmPrograms } from './programs.ts';
import { relatedTests } from './related-tests.ts';
import { replacementsIn } from './replacements.ts';
import { suitesFor } from './suites.ts';
import { isNamedAsTest, type TestFile, testFilesOf } from './test-files.ts';
import { CODE, dependenciesOf, harnessesOf, involvedUnits, isUnder, type Unit, unitsOf } from './units.ts';
import { unusedTools } from './unused-tools.ts';

/** The first Node whose test runner takes our reporter in every release. */
const NODE_WITH_REPORTERS = 20;
const SECONDS_PER_FILE = 15;
const BUILD_TOOL =
  /^(typescript|ts-|tsx|tsup|esbuild|rollup|@rollup\/|@babel\/|babel-|@swc\/|@types\/|rimraf|cross-env)/;

const BUILD_SETTINGS =
  /(^|\/)((rollup|webpack|vite|vitest|jest|tsup)\.config|gulpfile|(scripts|tools)\/[\w-]*build[\w-]*)\.\w+$/;

export const npm: Ecosystem = {
  ...npmManifests,
  isTest: (path, snapshot, base) =>
    (isNamedAsTest(path) && /\b(describe|it|test)\s*\(/.test(snapshot.text(path) ?? '')) ||
    replacementsIn(base, snapshot).some(
      ({ folder, isForDevelopment }) => isForDevelopment && path.startsWith(folder),
    ) ||
    undefined,
  programs: npmPrograms,
  plan,
};

interface RepoPlan {
  tests: TestFile[];
  build: string;
  /** The packages that its tests import. */
  imported: string[];
  /** Of its tests, what they load, and its build. */
  texts: string[];
  notes: string[];
}

function plan(own: readonly RepoChange[], change: Change): Plan {
  own.forEach(refuseVendoring);
  const packages = own.flatMap(unitsOf);
  const harnesses = own.flatMap((repo) => harnessesOf(repo, packages));
  const all = [...packages, ...harnesses];
  const units = involvedUnits(all, change.tests, harnesses);
  const tested = units.filter((unit) => !harnesses.includes(unit));
  const repos = own.map((repo) => planRepo(repo, packages, tested, change));
  const tests = repos.flatMap((repo) => repo.tests);
  const suites = suitesFor(tests, units);
  const node = nodeFor(
    units,
    change.date,
    suites.some(({ format }) => format === 'node') ? NODE_WITH_REPORTERS : undefined,
  );
  const declared = units.flatMap((unit) => [...dependenciesOf(unit).keys()]);
  const runners = [...new Set(declared.filter((name) => RUNNERS.has(name.replace('@hapi/', ''))))];
  const used = new Set([
    ...repos.flatMap(({ imported }) => imported),
    ...runners,
    ...harnesses.flatMap((unit) => [...dependenciesOf(unit).keys()]),
    ...declared.filter((name) => BUILD_TOOL.test(name)),
  ]);
  const unused = (unit: Unit): string[] =>
    harnesses.includes(unit) ? [] : unusedTools(unit, repos[own.indexOf(unit.repo)]?.texts ?? []);
  const installations = installationsOf(units, all, { used, unused });
  const links = units.flatMap((unit) => linksOf(unit, units));
  const linking = { roots: installations.map(({ dir }) => dir), checkouts: checkoutsOf(units), links, runners };
  const standIns = links.filter(({ to }) => to === undefined);
  return {
    image: `node:${node.major}`,
    toolchains: [node.toolchain, MODERN_NPM],
    env: { npm_config_update_notifier: 'false' },
    path: installations.some(({ manager }) => manager) ? [`${NPM_TOOLS}/managers/bin`] : [],
    setup: [
      writeHelpers(['installed', 'install', 'link', 'run-tests', 'probe', 'mocha-reporter', 'tap-reporter']),
      callHelper('install', { before: change.date, installations }),
      callHelper('link', linking),
    ].join('\n'),
    linkProof: callHelper('link', linking, 'prove'),
    builds: Object.fromEntries(own.map(({ name }, index) => [name, repos[index]?.build ?? ''])),
    suites,
    testSeconds: tests.length > 20 ? 600 + SECONDS_PER_FILE * tests.length : undefined,
    notes: [
      ...repos.flatMap(({ notes }) => notes),
      ...standIns.map(
        ({ from, name }) =>
          `${from}: the development dependency ${name} is in no registry, so an empty module stands in for it`,
      ),
    ],
  };
}

function refuseVendoring({ name: repo, base, head, solution }: RepoChange): void {
  const vendored = replacementsIn(base, head).find(({ folder }) => solution.includes(`${folder}package.json`));
  if (!vendored) return;
  throw new BuildError(
    `${repo} replaces the package ${vendored.name} with the new folder ${vendored.folder}, and one installation cannot serve both. A recipe can list that folder under "tests"`,
  );
}

function planRepo(repo: RepoChange, all: readonly Unit[], involved: readonly Unit[], change: Change): RepoPlan {
  const isOwn = (unit: Unit): boolean => unit.repo === repo;
  const graph = new ImportGraph(repo.head);
  const changed = involved.filter((unit) =>
    unit.repo.solution.some((file) => CODE.test(file) && isUnder(unit.dir, file)),
  );
  const changedPackages = new Set(changed.map(({ name }) => name));
  const found = testFilesOf(involved.filter(isOwn), all.filter(isOwn), graph);
  const tests = change.tests === 'all' ? found : relatedTests(found, { repo, change, graph, changedPackages });
  const needsBuild = ({ file }: TestFile): boolean => graph.reach(file).some((each) => graph.of(each).usesBuilt);
  const testedBuilt = new Set(tests.filter(needsBuild).map(({ host }) => host));
  const notes: string[] = [];
  const build = buildScript(involved.filter(isOwn), { graph, testedBuilt, notes });
  if (repo.tests.some((file) => /\.(test-d|tst)\.[cm]?tsx?$/.test(file))) {
    notes.push(`${repo.name}: its type tests are among the hidden tests, but are not run`);
  }
  // Tests in another language have a runner of their own.
  if (tests.length === 0 && repo.tests.some((file) => CODE.test(file)))
    notes.push(`${repo.name}: no runner was found for its changed tests`);
  const loaded = [...new Set(tests.flatMap(({ file }) => graph.reach(file)))].filter((file) => CODE.test(file));
  const bundling = build ? repo.head.files.filter((file) => BUILD_SETTINGS.test(file)) : [];
  const texts = [
    JSON.stringify(build.split(/\s+/)),
    ...[...loaded, ...bundling].map((file) => repo.head.text(file) ?? ''),
  ];
  return { tests, build, imported: loaded.flatMap((file) => graph.of(file).packages), texts, notes };
}

/** For telling a copy that is older than the base, and so cannot hold the change, from one that may. */
function checkoutsOf(units: readonly Unit[]): object[] {
  return units
    .filter(({ name }) => name !== '')
    .map(({ name, path, base, repo }) => {
      const version = textOf(base.version) ?? '0.0.0';
      return { name, dir: path, version, isReleased: repo.base.tag?.name.endsWith(version) ?? false };
    });
}
