import type { RepoChange } from '../../../shared/ecosystem.ts';
import type { Package } from '../../../shared/package.ts';
import { usesGradle } from './manifest.ts';

function artifactsOf({ base, head }: RepoChange): Package[] {
  return [...head.packages, ...base.packages].filter(({ ecosystem }) => ecosystem === 'maven');
}

/**
 * A script may leave a project's name to its folder, and its group to a plugin. A sibling that asks for the artifact
 * gives the group. Where none does, the repository's name keeps it apart from another's project of that name.
 */
export function fullyNamed(found: Package, repo: RepoChange, all: readonly RepoChange[]): Package {
  if (!usesGradle(repo)) return found;
  const siblings = all.filter((other) => other !== repo).flatMap(artifactsOf);
  const asked = siblings
    .flatMap(({ dependencies }) => dependencies.map(({ name }) => name))
    .filter((name) => !siblings.some((each) => each.name === name));
  const complete = (name: string): string => {
    const [group, stated] = name.split(':');
    const artifact = stated || repo.repo.replace(/.*\//, '');
    if (group) return `${group}:${artifact}`;
    return asked.find((each) => each.endsWith(`:${artifact}`)) ?? `${repo.name}:${artifact}`;
  };
  const dependencies = found.dependencies.map((each) => ({ ...each, name: complete(each.name) }));
  return { ...found, name: complete(found.name), dependencies };
}
