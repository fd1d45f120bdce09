import { submoduleUrls } from '../git/gitmodules.ts';
import type { RepoChange } from '../languages/shared/ecosystem.ts';
import type { Need } from '../languages/shared/order.ts';
import type { Package } from '../languages/shared/package.ts';

export function packagesOf({ base, head }: RepoChange, ecosystem?: string): Package[] {
  return [...base.packages, ...head.packages].filter((found) => !ecosystem || found.ecosystem === ecosystem);
}

/** How one repository depends on another, at either end of the change. */
export function needOf(dependant: RepoChange, dependency: RepoChange, ecosystem?: string): Need {
  if (!ecosystem && submodulePaths(dependant, dependency).length > 0) return 'runtime';
  const offered = new Set(packagesOf(dependency, ecosystem).map((found) => `${found.ecosystem} ${found.name}`));
  const scopes = packagesOf(dependant, ecosystem).flatMap((found) =>
    found.dependencies.filter(({ name }) => offered.has(`${found.ecosystem} ${name}`)).map(({ scope }) => scope),
  );
  return scopes.includes('runtime') ? 'runtime' : scopes[0];
}

/** Where `dependant` holds `dependency` as a submodule, going by the pinned commit or the URL. */
export function submodulePaths(dependant: RepoChange, dependency: RepoChange): string[] {
  const { base, head } = dependant;
  const declared = [base, head].flatMap((side) => submoduleUrls(side.text('.gitmodules') ?? ''));
  const repo = dependency.repo.toLowerCase();
  const isNamed = (path: string): boolean =>
    declared.some(([place, written]) => {
      const url = written.toLowerCase().replace(/(\.git)?\/*$/, '');
      return place === path && (url === `../${repo.split('/')[1]}` || url.replace(':', '/').endsWith(`/${repo}`));
    });
  const commits = [dependency.base.commit, dependency.head.commit];
  const pins = [...base.submodules, ...head.submodules].filter(([path, pin]) => commits.includes(pin) || isNamed(path));
  return [...new Set(pins.map(([path]) => path))];
}
