import { allLanguages } from '../languages/index.ts';
import type { RepoChange } from '../languages/shared/ecosystem.ts';
import type { Need } from '../languages/shared/order.ts';
import { isNamesake, type Package } from '../languages/shared/package.ts';
import { submodulePaths } from '../languages/shared/submodules.ts';

export { submodulePaths };

export function packagesOf({ base, head }: RepoChange, ecosystem?: string): Package[] {
  return [...base.packages, ...head.packages].filter((found) => !ecosystem || found.ecosystem === ecosystem);
}

/** How one repository depends on another, at either end of the change. */
export function needOf(dependant: RepoChange, dependency: RepoChange, ecosystem?: string): Need {
  const isHeld = (): boolean =>
    submodulePaths(dependant, dependency).length > 0 || nativeLinks(dependant, dependency).length > 0;
  if (!ecosystem && isHeld()) return 'runtime';
  const packages = packagesOf(dependency, ecosystem).filter((found) => !isNamesake(found, dependant.head.packages));
  const offered = new Set(packages.map((found) => `${found.ecosystem} ${found.name}`));
  const scopes = packagesOf(dependant, ecosystem).flatMap((found) =>
    found.dependencies.filter(({ name }) => offered.has(`${found.ecosystem} ${name}`)).map(({ scope }) => scope),
  );
  return scopes.includes('runtime') ? 'runtime' : scopes[0];
}

function nativeLinks(dependant: RepoChange, library: RepoChange): { copies: readonly string[] }[] {
  const natives = new Set(allLanguages().flatMap(({ native }) => native ?? []));
  return [...natives].flatMap((native) => native.linkOf(dependant, library) ?? []);
}

/** The files of `repo` that are copies of a sibling's, and that every build therefore takes from that sibling. */
export function copiesIn(repo: RepoChange, all: readonly RepoChange[]): Set<string> {
  const links = all.flatMap((other) => (other === repo ? [] : nativeLinks(repo, other)));
  return new Set(links.flatMap(({ copies }) => copies));
}
