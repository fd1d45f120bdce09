import { commandLine, hereDocument } from '../../../common/shell-words.ts';
import { firstFew } from '../../../common/text.ts';
import { BuildError, type Change, type Ecosystem, type Plan, type RepoChange, TOOLS } from '../../shared/ecosystem.ts';
import { writeText } from '../../shared/manifest-states.ts';
import type { NativeLibraries } from '../../shared/native.ts';
import { setupAsset, toolchainDir } from '../../shared/toolchain.ts';
import { CODE, isTest } from '../files.ts';
import { BUILD_FILE, splitBuildFile } from '../registrations.ts';
import { filesOf } from './copies.ts';
import { type Link, linkOf } from './links.ts';
import { manifests } from './manifest.ts';
import { isOfAnotherLanguage, namesOf, type Project, programsOf, projectOf } from './project.ts';
import { type Role, settingsOf } from './settings.ts';
import { type Selection, selectionOf, testSources } from './suites.ts';
import { ALWAYS, librariesFor, pythonFor, toolsFor } from './toolchains.ts';

const HOME = `${TOOLS}/c`;
const SCRIPTS = ['main', 'common', 'systems', 'build', 'run_tests', 'bindings', 'proof'].map((name) => `${name}.py`);

export const ecosystem: Ecosystem = {
  ...manifests,
  programs(repo) {
    const project = projectOf(repo);
    return project ? programsOf(project).map((name) => ({ name })) : [];
  },
  splitFile: splitBuildFile,
  plan,
};

export const native: NativeLibraries = {
  takes: (repo, all) =>
    (projectOf(repo) !== undefined && !isOfAnotherLanguage(repo)) ||
    all.some((other) => other !== repo && linkOf(other, repo)),
  linkOf(dependant, library) {
    const link = linkOf(dependant, library);
    return link && { copies: link.copies ? filesOf(link.copies) : [] };
  },
};

interface Use extends Link {
  dependant: RepoChange;
  library: RepoChange;
}

/** A project that is built by itself. */
interface Target extends Project {
  role: Role;
  selection: Selection | undefined;
}

function plan(own: readonly RepoChange[], change: Change): Plan {
  const uses = change.repos.flatMap((dependant) =>
    own.flatMap((library) => {
      const link = dependant === library ? undefined : linkOf(dependant, library);
      return link ? { ...link, dependant, library } : [];
    }),
  );
  const projects = own.flatMap((repo) => projectOf(repo) ?? []);
  const targets = projects.flatMap((project) => targetOf(project, uses, change) ?? []);
  const tested = targets.filter(({ selection }) => selection);
  const libraries = librariesFor(projects, own);
  const prefixOf = ({ repo }: Project): string => `${HOME}/projects/${repo.name}/prefix`;
  const found = targets.filter(({ repo }) => uses.some((use) => use.library === repo && use.isInstalled)).map(prefixOf);
  return {
    image: 'buildpack-deps:bookworm',
    // The last is first on $PATH, and a build tool may bring a Python of its own.
    toolchains: [...ALWAYS, ...toolsFor(projects), ...libraries, pythonFor(tested, change.date)],
    env: searchPaths(
      found,
      libraries.map(({ name }) => toolchainDir(name)),
    ),
    path: [
      `${HOME}/bin`,
      ...targets.flatMap((target) =>
        target.role.installs && !target.repo.served ? [`${prefixOf(target)}/bin`, `${prefixOf(target)}/sbin`] : [],
      ),
    ],
    setup: setupScript(targets, uses),
    linkProof: uses.length > 0 ? hereDocument('lockstep-c prove', JSON.stringify(uses.map(claimOf))) : '',
    builds: Object.fromEntries(change.repos.map((repo) => [repo.name, buildScript(repo, targets, uses)])),
    suites: targets.flatMap(({ repo: { name }, selection }) =>
      selection ? { name, dir: name, run: testCommand(name, selection), format: 'junit' as const } : [],
    ),
    protect: uses.flatMap((use) =>
      heldBy(use).map((file) => `${use.dependant.name}/${file}`.replace(/[^\w/.-]/g, '\\$&')),
    ),
    builtIn: Object.fromEntries(
      targets
        .filter(({ system }) => system === 'make' || system === 'autotools')
        .map(({ repo: { name } }) => [name, `${HOME}/projects/${name}/work/source`]),
    ),
    testSeconds: 1200,
    notes: [...uses.flatMap(notesOn), ...projects.flatMap((project) => untested(project, targets))],
  };
}

/** Undefined for a library that only its bindings compile, and none of whose own tests is run. */
function targetOf(project: Project, uses: readonly Use[], change: Change): Target | undefined {
  const { repo } = project;
  const users = uses.filter(({ library }) => library === repo);
  const siblings = upstreamOf(repo, uses).map((library) => ({ name: library.name, names: namesOf(library) }));
  const selection = isOfAnotherLanguage(repo) ? undefined : selectionOf(project, change, siblings.length > 0);
  const holds = (other: RepoChange): boolean => users.some((use) => use.dependant === other && !use.isInstalled);
  const installs =
    users.length === 0 || repo.served !== undefined || change.repos.some((other) => other !== repo && !holds(other));
  const isShared = users.some((use) => use.isInstalled && isOfAnotherLanguage(use.dependant));
  const role = { isTested: selection !== undefined, installs, isShared, siblings };
  return installs || selection ? { ...project, role, selection } : undefined;
}

function upstreamOf(repo: RepoChange, uses: readonly Use[]): RepoChange[] {
  const reached = new Set([repo]);
  for (const each of reached) for (const use of uses) if (use.dependant === each) reached.add(use.library);
  return [...reached].slice(1);
}

/** The siblings come before all that the machine has. */
function searchPaths(siblings: readonly string[], thirdParty: readonly string[]): Record<string, string> {
  const under = (prefixes: readonly string[], ...folders: string[]): string =>
    prefixes.flatMap((prefix) => folders.map((folder) => prefix + folder)).join(':');
  const paths = {
    CMAKE_PREFIX_PATH: under([...siblings, ...thirdParty], ''),
    PKG_CONFIG_PATH: under([...siblings, ...thirdParty], '/lib/pkgconfig', '/share/pkgconfig'),
    CPATH: under(siblings, '/include'),
    LIBRARY_PATH: under(siblings, '/lib'),
    LD_LIBRARY_PATH: under(siblings, '/lib'),
  };
  return Object.fromEntries(Object.entries(paths).filter(([, value]) => value !== ''));
}

function setupScript(targets: readonly Target[], uses: readonly Use[]): string {
  const settings = Object.fromEntries(targets.map((target) => [target.repo.name, settingsOf(target, target.role)]));
  const libraries = new Set(uses.map(({ library }) => library.name));
  const embedded = uses.filter(
    ({ dependant, submodules }) => submodules.length > 0 && !targets.some(({ repo }) => repo === dependant),
  );
  const marked = new Set(embedded.map(({ library }) => library.name));
  const prepare = ({ repo, selection }: Target): string => {
    const files = selection?.files.length === 0 ? testSources(repo) : (selection?.files ?? []);
    return commandLine(['lockstep-c', 'prepare', repo.name, ...files]);
  };
  return [
    `home="${HOME}"\nmkdir -p "$home"`,
    ...[...SCRIPTS, 'compiler.sh'].map((name) => writeText(`"$home/${name}"`, setupAsset(`c/${name}`))),
    writeText('"$home/projects.json"', JSON.stringify(settings)),
    setupAsset('c/setup.sh'),
    ...(libraries.size > 0 ? [commandLine(['lockstep-c', 'watch', ...libraries])] : []),
    ...targets.map(prepare),
    ...(marked.size > 0 ? [commandLine(['lockstep-c', 'mark', ...marked])] : []),
  ].join('\n');
}

function heldBy({ submodules, copies }: Link): string[] {
  return [...submodules, ...(copies ? filesOf(copies) : [])];
}

/** What `lockstep-c refresh` reads. */
function refreshOf({ library, dependant, copies }: Use): object {
  const { folders = [], amalgamated = [], generators = [] } = copies ?? {};
  if (amalgamated.length > 0 && generators.length === 0) {
    const files = firstFew(amalgamated);
    throw new BuildError(
      `${dependant.name} holds ${library.name} joined into ${files}, and no script of ${library.name} was found that writes that. A recipe can say how, with "ecosystems: []" for ${library.name}`,
    );
  }
  return { name: library.name, folders, amalgamated, generators };
}

/** What `lockstep-c prove` reads. */
function claimOf(use: Use): object {
  const { dependant, library, headers, isInstalled, isNew } = use;
  return {
    dependant: dependant.name,
    library: refreshOf(use),
    held: heldBy(use),
    headers,
    libraries: namesOf(library).map((name) => `lib${name}`),
    byName: isInstalled && headers.length === 0,
    isNew,
  };
}

function buildScript(repo: RepoChange, targets: readonly Target[], uses: readonly Use[]): string {
  const used = uses.filter(({ dependant }) => dependant === repo);
  const refresh = hereDocument(commandLine(['lockstep-c', 'refresh', repo.name]), JSON.stringify(used.map(refreshOf)));
  const isTarget = targets.some((target) => target.repo === repo);
  return [
    ...(used.some(({ copies }) => copies || !isTarget) ? [refresh] : []),
    ...(isTarget ? [commandLine(['lockstep-c', 'build', repo.name, ...separableTests(repo)])] : []),
  ].join('\n');
}

/** The hidden files that the product can be built without. Those that a shared build file registers have to stay. */
function separableTests({ tests, base }: RepoChange): string[] {
  const shared = tests.filter((file) => BUILD_FILE.test(file) && !isTest(file));
  const compiled = tests.filter(
    (file) =>
      (CODE.test(file) || BUILD_FILE.test(file) || /akefile|\.(cmake|mk)$/.test(file)) && !shared.includes(file),
  );
  return compiled.filter((file) => shared.length === 0 || base.files.includes(file));
}

function testCommand(name: string, { files, names }: Selection): string {
  return commandLine(['lockstep-c', 'test', name, ...files, ...(names.length > 0 ? ['--', ...names] : [])]);
}

export const SHOWS_REFERENCE = 'an agent can read the reference';

function notesOn({ dependant, library, copies }: Use): string[] {
  if (!copies) return [];
  const pairs = copies.folders.flatMap(({ from, to, copied }) =>
    copied.map((name) => ({
      copy: `${to}/${name}`.replace(/^\//, ''),
      original: `${from}/${name}`.replace(/^\//, ''),
    })),
  );
  const altered = pairs.filter(
    ({ copy, original }) =>
      library.head.files.includes(original) && dependant.head.text(copy) !== library.head.text(original),
  );
  const ahead = pairs.filter(
    ({ copy, original }) =>
      library.solution.includes(original) &&
      dependant.base.text(copy) !== undefined &&
      dependant.base.text(copy) === library.head.text(original) &&
      // A file that is only moved shows nothing.
      !library.solution.some((file) => library.base.text(file) === dependant.base.text(copy)),
  );
  const listed = (some: typeof pairs): string => firstFew(some.map(({ copy }) => copy));
  return [
    `${dependant.name}: its copy of ${library.name} (${firstFew(filesOf(copies))}) is in no patch; every build takes it from the checkout`,
    ...(altered.length > 0 ? [`${dependant.name}: what it has of its own in ${listed(altered)} is lost that way`] : []),
    ...(ahead.length > 0 ? [`${dependant.name}: ${SHOWS_REFERENCE} of ${library.name} in ${listed(ahead)}`] : []),
  ];
}

function untested({ repo }: Project, targets: readonly Target[]): string[] {
  const isRun = targets.some((target) => target.repo === repo && target.selection);
  return isRun || !repo.tests.some((file) => !repo.served || CODE.test(file))
    ? []
    : [`${repo.name}: its C tests are not run; --tests all runs them`];
}
