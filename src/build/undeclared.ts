import { allEcosystems, languageNamed, mainLanguage } from '../languages/index.ts';
import type { RepoChange } from '../languages/shared/ecosystem.ts';
import type { Package } from '../languages/shared/package.ts';

/**
 * Gives a repository from before its language had manifests the package that it would declare, and a package the name
 * that its manifest leaves open.
 */
export function withUndeclaredPackages<T extends RepoChange>(repos: readonly T[]): T[] {
  return repos.map((repo) => {
    const ecosystem = languageNamed(mainLanguage(repo.head.files))?.ecosystem;
    const named = (found: Package): Package => {
      const own = allEcosystems().find(({ name }) => name === found.ecosystem);
      return own?.completed?.(found, repo, repos) ?? found;
    };
    const completed = (end: 'base' | 'head') => ({
      ...repo[end],
      packages: [...repo[end].packages.map(named), ...(ecosystem?.undeclared?.(repo, end, repos) ?? [])],
    });
    return { ...repo, base: completed('base'), head: completed('head') };
  });
}
