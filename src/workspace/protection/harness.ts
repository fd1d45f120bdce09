import path from 'node:path/posix';
import { hasRole, isRunnerHook, isTestPath, roleOf } from '../../analysis/file-roles.ts';
import type { Instance } from '../../instance/instance.ts';
import { allProtections } from '../../languages/protections.ts';
import type { Choices } from '../../languages/shared/protection.ts';
import { quote } from '../../sandbox/shell-words.ts';
import { type FileGraph, inRepo, repoOf } from '../file-graph.ts';
import { BUILD_NAME, matcherOf, SuiteWalk } from './suite-walk.ts';

const NAMED_FOR_TESTS =
  /(^|[^a-zA-Z])(test|spec|check|setup|fixture|mock|support|harness|reporter)(s|ing)?(?![a-z])|[a-z](Test|Setup|Reporter)/;

/** What the suites' commands and their runners' configuration load, as opposed to what they test. */
export interface Harness {
  holds(file: string): Promise<boolean>;
  /** Whether the product's own source, or its manifest, loads the file. */
  isLoadedBySource(file: string, through: (file: string) => boolean): Promise<boolean>;
  /** By shared file, the names of its scripts that run tests. */
  scripts: ReadonlyMap<string, readonly string[]>;
  /** The paths and patterns that runners are given. */
  operands: readonly string[];
}

/** `graph` is the workspace with the reference and the hidden tests. `solution` is what the reference changes. */
export async function harnessOf(
  instance: Instance,
  graph: FileGraph,
  { solution, hiddenTests }: Record<'solution' | 'hiddenTests', ReadonlySet<string>>,
): Promise<Harness> {
  const { suites, building } = await walkCommands(instance, graph);
  const hooks = await withConfigured(graph, suites.hooks);
  const source = [...solution].filter((file) => roleOf(inRepo(file)) === 'source' && !hooks.has(file));
  const sourceFolders = source.map((file) => `${path.dirname(file)}/`).filter((dir) => inRepo(dir) !== '');
  const isNamedForTests = (file: string): boolean => NAMED_FOR_TESTS.test(inRepo(file));
  const liesInSource = (file: string): boolean =>
    /^(src|lib)\//.test(inRepo(file)) || sourceFolders.some((dir) => file.startsWith(dir));
  const isPlainlySource = (file: string): boolean =>
    !hooks.has(file) && !isNamedForTests(file) && (solution.has(file) || liesInSource(file));

  const isTest = (file: string): boolean => isTestPath(inRepo(file)) || hiddenTests.has(file);
  const usesSolution = async (file: string): Promise<boolean> => {
    const reached = await graph.reach([file], (each) => hasCode(each) && !isTest(each));
    return source.some((each) => reached.has(each));
  };

  const named = [...hooks, ...suites.programs].filter((file) => !isPlainlySource(file));
  // What a test loads is what it tests. What a hook loads is more of the hook.
  const given = [...suites.operands].map(matcherOf);
  const isRun = (file: string): boolean => given.some((matches) => matches(file));
  const loading: string[] = [];
  for (const file of named)
    if (hooks.has(file) || !(isTest(file) || isRun(file) || (await usesSolution(file)))) loading.push(file);
  const loaded = await graph.reach(
    loading,
    (file, loader) =>
      repoOf(file) === repoOf(loader) && hasCode(file) && !isPlainlySource(file) && !BUILD_NAME.test(inRepo(file)),
  );
  const candidates = new Set([...named, ...loaded]);

  /** By what it is, whoever loads it. */
  const isUnderTest = async (file: string): Promise<boolean> => {
    if (isNamedForTests(file) || isRunnerHook(inRepo(file))) return false;
    if (hooks.has(file)) return liesInSource(file) && usesSolution(file);
    const isTested = (await graph.loadersOf(file)).some(
      (each) => isTest(each) && !hooks.has(each) && !loaded.has(each),
    );
    return isTested || usesSolution(file);
  };
  const isLoadedBySource: Harness['isLoadedBySource'] = async (file, through) => {
    const seen = new Set([file]);
    for (const each of seen) {
      for (const loader of await graph.loadersOf(each)) {
        if (suites.launchers.has(loader) || hiddenTests.has(loader)) continue;
        const isProduct = ['source', 'manifest'].includes(roleOf(inRepo(loader))) && !through(loader);
        if (candidates.has(loader) ? await isUnderTest(loader) : isProduct) return true;
        if (candidates.has(loader) || through(loader)) seen.add(loader);
      }
    }
    return false;
  };
  return {
    async holds(file) {
      if (building.has(file)) return false;
      if (suites.launchers.has(file)) return true;
      if (!candidates.has(file) || hasRole(inRepo(file), 'manifest')) return false;
      return !(await isUnderTest(file)) && !(await isLoadedBySource(file, () => false));
    },
    isLoadedBySource,
    scripts: new Map(
      [...suites.scripts].map(([file, names]) => [
        file,
        [...new Set(names)].filter((name) => !building.has(`${file}#${name}`)),
      ]),
    ),
    operands: [...suites.operands],
  };
}

function hasCode(file: string): boolean {
  return (
    /\.\w+$/.test(file) && !hasRole(inRepo(file), 'manifest', 'tooling', 'docs', 'data') && !file.endsWith('.json')
  );
}

/** `building` is all that a build or a service starts. */
async function walkCommands(
  { manifest, services, workspaceEnv }: Instance,
  graph: FileGraph,
): Promise<{ suites: SuiteWalk; building: ReadonlySet<string> }> {
  const [suites, builds] = [new SuiteWalk(graph), new SuiteWalk(graph)];
  const variables = Object.entries({ ...manifest.environment.env, ...workspaceEnv });
  const prelude = variables.map(([name, value]) => `${name}=${quote(value)}\n`).join('');
  // The command of a `cases` suite is the program under test.
  for (const { run, dir, format } of manifest.suites)
    await (format === 'cases' ? builds.follow(run, dir, false) : suites.follow(prelude + run, dir, true));
  for (const [name, { build }] of Object.entries(manifest.repos)) await builds.follow(build ?? '', name, false);
  for (const { entrypoint = [], command = [], workingDir = '.' } of services) {
    const inWorkspace = (text: string): string => text.replace(/(?<![\w/])\/workspace\b/g, '/');
    await builds.follow(inWorkspace([...entrypoint, ...command].map(quote).join(' ')), inWorkspace(workingDir), false);
  }
  return { suites, building: builds.started };
}

/** These hooks, those that a runner finds by their name, and all that any of them configures in turn. */
async function withConfigured(graph: FileGraph, given: readonly Choices[]): Promise<Set<string>> {
  const protections = allProtections();
  const isShared = (file: string): boolean =>
    hasRole(inRepo(file), 'manifest') &&
    protections.some(({ sharedFiles }) => sharedFiles?.some((each) => each.path.test(file)));
  const own = graph.paths().filter((file) => !hasRole(inRepo(file), 'vendored'));
  const hooks = new Set([...given.flat(), ...own.filter((file) => isRunnerHook(inRepo(file)))]);
  for (let next = [...hooks, ...own.filter(isShared)]; next.length > 0; ) {
    const found = [...(await graph.texts(next))].flatMap(([file, text]) =>
      protections.flatMap(({ hooksOfConfig }) => hooksOfConfig?.(file, text) ?? []),
    );
    next = found
      .flatMap((choices) => (choices.some((file) => graph.has(file)) ? choices : []))
      .filter((file) => !hooks.has(file));
    for (const file of next) hooks.add(file);
  }
  return hooks;
}
