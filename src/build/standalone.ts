import { isTestPath } from '../analysis/file-roles.ts';
import type { RepoChange } from '../languages/shared/ecosystem.ts';
import { type Recipes, recipeFor } from './recipes.ts';
import { needOf, packagesOf } from './siblings.ts';

/**
 * The repositories that can be built and tested before the later ones are patched: neither they nor those before them
 * use a later one. What a recipe's scripts use is not known. A server's client needs the services, which start last.
 */
export function standaloneRepos(
  repos: readonly RepoChange[],
  recipes: Recipes,
  reaches: Record<string, string[]> = {},
): string[] {
  const isScripted = ({ repo }: RepoChange): boolean => {
    const { build, suites } = recipeFor(recipes, repo);
    return Boolean(build || suites);
  };
  return repos.slice(0, -1).flatMap(({ name }, index) => {
    if (reaches[name]?.length) return [];
    const [early, later] = [repos.slice(0, index + 1), repos.slice(index + 1)];
    return early.some((repo) => isScripted(repo) || later.some((other) => uses(repo, other))) ? [] : name;
  });
}

/** A package and the module that it offers often differ in no more than this. */
function plain(name: string): string {
  return name.toLowerCase().replace(/[-_.]/g, '');
}

/** Whether it declares the other, or imports it in a test. */
function uses(repo: RepoChange, other: RepoChange): boolean {
  if (needOf(repo, other)) return true;
  const names = [other.name, ...packagesOf(other).map(({ name }) => name)].map(plain).filter(Boolean);
  const isOfOther = (module: string): boolean =>
    [...module.matchAll(/[./:]|$/g)].some(({ index }) => names.includes(plain(module.slice(0, index))));
  return repo.head.files.filter(isTestPath).some((file) => {
    const text = repo.head.text(file) ?? '';
    const plainText = plain(text);
    const isNamed = names.some((name) => plainText.includes(name));
    return isNamed && repo.head.importsIn(file, text).some(({ module }) => isOfOther(module));
  });
}
