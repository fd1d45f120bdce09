import path from 'node:path/posix';
import type { Change, RepoChange } from './ecosystem.ts';
import { listedFiles } from './listed.ts';
import { isNamesake, type Package } from './package.ts';

/** A Go module, a crate or a Maven artifact, as it is after the change if it is still there. */
export interface Module extends Package {
  repo: RepoChange;
  /** From $WORKSPACE. */
  path: string;
  before: Package | undefined;
  isRemoved: boolean;
}

export function modulesOf(repos: readonly RepoChange[], ecosystem: string): Module[] {
  return repos.flatMap((repo) => {
    const [before = [], after = []] = [repo.base, repo.head].map(({ packages }) =>
      packages.filter((found) => found.ecosystem === ecosystem),
    );
    const removed = before.filter(({ dir }) => !after.some((found) => found.dir === dir));
    return [...after, ...removed].map((found) => ({
      ...found,
      repo,
      path: path.join(repo.name, found.dir),
      before: before.find(({ dir }) => dir === found.dir),
      isRemoved: removed.includes(found),
    }));
  });
}

/** Those of a repository's `files` that are in this module and in no deeper one, relative to it. */
export function filesIn(module: Module, files: readonly string[]): string[] {
  const prefix = (dir: string): string => (dir === '' ? '' : `${dir}/`);
  const deeper = module.repo.head.packages
    .filter(({ ecosystem, dir }) => ecosystem === module.ecosystem && dir.length > module.dir.length)
    .map(({ dir }) => prefix(dir));
  return files
    .filter((file) => file.startsWith(prefix(module.dir)) && !deeper.some((dir) => file.startsWith(dir)))
    .map((file) => file.slice(prefix(module.dir).length));
}

/** A file of the module, or '' where there is none. */
export function textIn(module: Module, file: string, end: 'base' | 'head' = 'head'): string {
  return module.repo[end].text(path.join(module.dir, file)) ?? '';
}

/** At either end of the change. */
export function dependsOn(dependant: Module, dependency: Module): boolean {
  if (dependant.repo !== dependency.repo && isNamesake(dependency, dependant.repo.head.packages)) return false;
  const names = [dependency.name, dependency.before?.name];
  return [...dependant.dependencies, ...(dependant.before?.dependencies ?? [])].some(({ name }) =>
    names.includes(name),
  );
}

/**
 * Those with a changed test or a changed file that `source` matches. With `--tests all`, every one. Where tests are
 * listed, only those that hold one: another module may not even build.
 */
export function changedModules(modules: readonly Module[], source: RegExp, tests: Change['tests']): Module[] {
  const isChanged = (module: Module): boolean =>
    filesIn(module, module.repo.tests).length > 0 ||
    filesIn(module, module.repo.solution).some((file) => source.test(file));
  const present = modules.filter(({ isRemoved }) => !isRemoved);
  const listed = present.filter((module) => filesIn(module, listedFiles(module.repo)).length > 0);
  if (listed.length > 0) return listed;
  const changed = present.filter((module) => tests === 'all' || isChanged(module));
  // Where only a manifest changes, the dependant's own tests are what can tell.
  const isBumped = (module: Module): boolean =>
    !changed.some(({ repo }) => repo === module.repo) &&
    filesIn(module, module.repo.solution).length > 0 &&
    modules.some((other) => other.repo !== module.repo && dependsOn(module, other));
  return present.filter((module) => changed.includes(module) || isBumped(module));
}

/** The modules of other repositories that this one already depends on before the change. */
export function siblingsAtBase(module: Module, modules: readonly Module[]): Module[] {
  const needed = module.before?.dependencies.map(({ name }) => name) ?? [];
  return modules.filter(
    (other) =>
      other.repo !== module.repo && other.before && needed.includes(other.before.name) && dependsOn(module, other),
  );
}

/** These, and all that they depend on, in the order of `modules`. */
export function withDependencies(wanted: readonly Module[], modules: readonly Module[]): Module[] {
  const found = new Set(wanted);
  for (const module of found) for (const other of modules) if (dependsOn(module, other)) found.add(other);
  return modules.filter((module) => found.has(module));
}
