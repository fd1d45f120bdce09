import type { Recipes } from '../../build/recipes.ts';
import { type Split, splitChange } from '../../build/split.ts';
import { allLanguages, languageFor, languageNamed, mainLanguage } from '../../languages/index.ts';
import { Unsuitable } from '../outcome.ts';
import { type Planned, unchanged } from '../plan.ts';
import { codeFiles, type Source } from '../source.ts';
import type { Ruled } from './inventory.ts';

/** A repository as a change from nothing to all of it. */
export interface Emptied extends Planned, Ruled {
  language: string;
  gitDir: string;
  edits: Split;
  hasTests: boolean;
}

export function emptied(source: Source, recipes?: Recipes): Emptied {
  const whole = unchanged(source, recipes);
  const edits = splitChange(source.empty, source.head, whole.recipe);
  const [solution, tests] = [[...edits.solution.keys()], [...edits.tests.keys()]];
  const language = mainLanguage(codeFiles(solution)) ?? '';
  const { ecosystem, library: rules } = languageNamed(language) ?? {};
  if (!ecosystem || !rules) {
    const what = language ? `it is written in ${language}` : 'it holds no source in a known language';
    const able = allLanguages().flatMap(({ name, library }) => (library ? name : []));
    throw new Unsuitable(`${what}, and a specification is derived from ${able.join(', ')}`);
  }
  if (!source.head.packages.some((each) => each.ecosystem === ecosystem.name && each.dir === '')) {
    throw new Unsuitable(`it has no ${rules.manifest} or the like at its root, so it cannot be installed`);
  }
  const repo = { ...whole, solution, tests };
  const { base = source.empty, prepare, setup } = rules.start({ ...repo, base: source.empty });
  const recipe = { ecosystems: [ecosystem.name], ...whole.recipe };
  if (prepare) recipe.prepare = `${prepare}\n${recipe.prepare ?? ''}`;
  if (setup) recipe.setup = `${recipe.setup ?? ''}\n${setup}`;
  return {
    ...repo,
    base,
    recipe,
    rules,
    language,
    roots: rules.roots?.(repo) ?? [],
    gitDir: source.gitDir,
    edits,
    hasTests: tests.some(languageFor),
    code: codeFiles(solution).filter((file) => languageFor(file)?.library === rules),
  };
}
