import picomatch from 'picomatch';
import { hasRole, isRunnerHook, isTestPath } from '../../analysis/file-roles.ts';
import { once } from '../../common/memory.ts';
import type { Changes } from '../../git/changes.ts';
import type { TreeEntry } from '../../git/objects.ts';
import { allProtections, anyLanguageHas } from '../../languages/protections.ts';
import { ancestors, FileGraph, inRepo } from '../file-graph.ts';
import { changesOf, type RepoBase, type Workbench } from '../workbench.ts';
import { type Harness, harnessOf } from './harness.ts';
import { buildsDiffer, mayHoldInlineTests, versionsOf, withoutTestParts } from './shared-files.ts';
import { TestLike } from './test-like.ts';

export interface Separated {
  counted: Map<string, TreeEntry | null>;
  /** Paths, or `path#part` where the rest of the edit to a file counts. */
  setAside: string[];
}

interface Rules {
  harness: Harness;
  testLike: TestLike;
  /** By the manifest's `protect`. */
  isListed(file: string): boolean;
}

const knownRules = new WeakMap<object, Map<'rules', Promise<Rules>>>();

/** Splits a submission's changes into those that count and those that could decide its tests' outcomes. */
export async function separateProtected(
  bench: Workbench,
  submission: ReadonlyMap<RepoBase, Changes>,
): Promise<Map<RepoBase, Separated>> {
  const result = new Map<RepoBase, Separated>();
  if (submission.size === 0) return result;
  const known = knownRules.get(bench.repos) ?? new Map<'rules', Promise<Rules>>();
  knownRules.set(bench.repos, known);
  const rules = await once(known, 'rules', () => rulesOf(bench));

  const doubtful = new Set<string>();
  for (const [repo, changes] of submission) {
    const separated: Separated = { counted: new Map(), setAside: [] };
    for (const [file, submitted] of changes) {
      const whole = `${repo.name}/${file}`;
      const isSolution = changesOf(repo.reference).has(file);
      if (!isSolution && (await isProtected(bench, rules, repo, file, submitted))) {
        separated.setAside.push(file);
        continue;
      }
      if (!isSolution && !repo.files.has(file) && rules.testLike.needsLoader(whole)) doubtful.add(whole);
      const scripts = rules.harness.scripts.get(whole) ?? [];
      const { entry, parts } = submitted
        ? await withoutTestParts(repo, file, submitted, scripts)
        : { entry: null, parts: [] };
      if (entry !== undefined) separated.counted.set(file, entry);
      separated.setAside.push(...parts.map((part) => `${file}#${part}`));
    }
    result.set(repo, separated);
  }

  const needed = await loadedBySubmission(bench, result, doubtful, rules.testLike);
  for (const [repo, separated] of result) {
    const isUnneeded = (file: string): boolean =>
      doubtful.has(`${repo.name}/${file}`) && !needed.has(`${repo.name}/${file}`);
    setAside(separated, [...separated.counted.keys()].filter(isUnneeded));
    setAside(separated, displacing(repo, separated));
    separated.setAside.sort();
  }
  return result;
}

async function rulesOf({ instance, repos }: Workbench): Promise<Rules> {
  const inWorkspace = (paths: (repo: RepoBase) => Iterable<string>): string[] =>
    repos.flatMap((repo) => [...paths(repo)].map((file) => `${repo.name}/${file}`));
  const graph = graphOf(repos, (repo) => [...changesOf(repo.hiddenTests), ...changesOf(repo.reference)]);
  const solution = new Set(inWorkspace((repo) => changesOf(repo.reference).keys()));
  const hiddenTests = inWorkspace(wholeTestFiles);
  const harness = await harnessOf(instance, graph, { solution, hiddenTests: new Set(hiddenTests) });
  // A folder's name protects what is in it.
  const globs = instance.manifest.protect.map((glob) => glob.replace(/^\.?\/|\/$/g, '')).filter(Boolean);
  const isListed = picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
  return { harness, testLike: new TestLike(graph, harness, hiddenTests, solution), isListed };
}

function graphOf(
  repos: readonly RepoBase[],
  changes: (repo: RepoBase) => Iterable<[string, TreeEntry | null]>,
): FileGraph {
  return new FileGraph(repos.map((repo) => ({ ...repo, files: new Map([...repo.files, ...changes(repo)]) })));
}

async function isProtected(
  { instance }: Workbench,
  { harness, testLike, isListed }: Rules,
  repo: RepoBase,
  file: string,
  submitted: TreeEntry | null,
): Promise<boolean> {
  const whole = `${repo.name}/${file}`;
  if (isListed(whole) || isRunnerHook(file) || anyLanguageHas('installed', file)) return true;
  if (repo.hiddenTests.paths.includes(file) && wholeTestFiles(repo).includes(file)) return true;
  const isNew = !repo.files.has(file);
  if (isNew && allProtections().some(({ standsIn }) => standsIn?.(file, repo.name, instance.manifest.suites)))
    return true;
  if (!isNew && (await testLike.servesTests(whole))) return true;
  if (!submitted && harness.scripts.get(whole)?.length) return true;
  if (!(await harness.holds(whole))) return false;
  // A script that both compiles and tests must be able to learn of a new source file.
  const versions = submitted && (await versionsOf(repo, file, submitted));
  return !(versions && buildsDiffer(versions.base, versions.submitted));
}

/** Those of the new files with a test-like name that the rest of the submission cannot do without. */
async function loadedBySubmission(
  { repos }: Workbench,
  submission: ReadonlyMap<RepoBase, Separated>,
  doubtful: ReadonlySet<string>,
  testLike: TestLike,
): Promise<Set<string>> {
  const open = new Set([...doubtful].filter((file) => !testLike.isPickedUp(file)));
  if (open.size === 0) return open;
  const counted = [...submission].flatMap(([{ name }, each]) =>
    [...each.counted.keys()].map((file) => `${name}/${file}`),
  );
  const graph = graphOf(repos, (repo) => submission.get(repo)?.counted ?? []);
  const source = counted.filter((file) => !doubtful.has(file) && !hasRole(inRepo(file), 'example', 'docs'));
  return graph.reach(source, (file) => open.has(file));
}

/** A file or link must not take the place of a folder that holds something protected, nor the other way round. */
function displacing(repo: RepoBase, { counted, setAside: aside }: Separated): string[] {
  const staying = new Set([...wholeTestFiles(repo), ...aside.filter((file) => repo.files.has(file))]);
  const folders = new Set([...staying].flatMap(ancestors));
  const displaces = (file: string): boolean => folders.has(file) || ancestors(file).some((dir) => staying.has(dir));
  return [...counted].flatMap(([file, entry]) =>
    entry && displaces(file) && !changesOf(repo.reference).has(file) ? file : [],
  );
}

function setAside(separated: Separated, files: readonly string[]): void {
  for (const file of files) separated.counted.delete(file);
  const gone = new Set(files);
  separated.setAside = [...separated.setAside.filter((name) => !gone.has(name.replace(/#[^#]*$/, ''))), ...files];
}

/** The hidden tests' files, less source files that only hold some: the rest of those is the agent's to edit. */
function wholeTestFiles({ hiddenTests: { form, paths } }: RepoBase): string[] {
  return paths.filter((file) => form === 'folder' || isTestPath(file) || !mayHoldInlineTests(file));
}
