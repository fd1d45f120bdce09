import { type InstancePlan, planInstance } from '../build/plan.ts';
import { type Recipe, type Recipes, recipeSchema } from '../build/recipes.ts';
import { needOf } from '../build/siblings.ts';
import type { ManifestInput } from '../instance/manifest.ts';
import { allEcosystems } from '../languages/index.ts';
import type { RepoChange } from '../languages/shared/ecosystem.ts';
import { upstreamFirst } from '../languages/shared/order.ts';
import type { Source } from './source.ts';

export interface Planned extends RepoChange {
  recipe: Recipe;
}

/** A repository as it stands. A folder has no owner, so its recipe is the one for any OWNER/NAME with its name. */
export function unchanged({ name, url, head, date }: Source, recipes: Recipes = {}): Planned {
  const names = [name, url.replace(/(\.git)?\/*$/, '').replace(/.*\//, '')].map((each) => each.toLowerCase());
  const found = Object.entries(recipes).findLast(([key]) => names.includes(key.toLowerCase().replace(/.*\//, '')));
  const recipe = found?.[1] ?? recipeSchema.parse({});
  return { name, repo: `source/${name}`, base: head, head, date, solution: [], tests: [], recipe };
}

/** How to install these repositories and run all their tests. `order` is that of their builds. */
export function planFor(repos: readonly Planned[]): InstancePlan & { order: string[] } {
  const ordered = upstreamFirst([...repos], needOf);
  const date = new Date(Math.max(...repos.map((repo) => repo.date.getTime())));
  const recipes = Object.fromEntries(repos.map(({ repo, recipe }) => [repo, recipe]));
  const plan = planInstance({ repos: ordered, date, tests: 'all' }, allEcosystems(), recipes);
  return { ...plan, order: ordered.map(({ name }) => name) };
}

/** An instance is needed to get a sandbox, and an instance needs a suite. This one is never run. */
export const NO_SUITE = { name: 'none', dir: '.', run: 'true', format: 'tap' } as const;

/** The original, installed, for running it or letting a model study it. */
export function installedOriginal(source: Source, recipes?: Recipes): ManifestInput {
  const repo = unchanged(source, recipes);
  const { environment, builds } = planFor([{ ...repo, recipe: { ...repo.recipe, suites: [NO_SUITE] } }]);
  const repos = { [source.name]: { url: source.url, commit: source.head.commit, build: builds[source.name] } };
  return { format: 1, id: source.name, kind: 'single', repos, suites: [NO_SUITE], environment };
}
