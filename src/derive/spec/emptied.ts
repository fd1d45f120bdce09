import type { Recipes } from '../../build/recipes.ts';
import { type Split, splitChange } from '../../build/split.ts';
import { allEcosystems, allLanguages, languageNamed, languageOfFile, mainLanguage } from '../../languages/index.ts';
import { sourceRoots } from '../../languages/python/ecosystem/modules.ts';
import { projectsOf } from '../../languages/python/ecosystem/project.ts';
import { commandLine, quote } from '../../sandbox/shell-words.ts';
import { Unsuitable } from '../outcome.ts';
import { type Planned, unchanged } from '../plan.ts';
import { codeFiles, only, type Source } from '../source.ts';

/** A repository as a change from nothing to all of it. */
export interface Emptied extends Planned {
  ecosystem: 'python' | 'npm';
  language: string;
  gitDir: string;
  edits: Split;
  hasTests: boolean;
  /** The folders on Python's path. */
  roots: string[];
  /** The files that hold the library itself. */
  code: string[];
}

export function emptied(source: Source, recipes?: Recipes): Emptied {
  const whole = unchanged(source, recipes);
  const edits = splitChange(source.empty, source.head, allEcosystems(), whole.recipe);
  const [solution, tests] = [[...edits.solution.keys()], [...edits.tests.keys()]];
  const anyLanguage = solution.flatMap((file) => languageOfFile(file) ?? []);
  const language = mainLanguage(codeFiles(solution, [...new Set(anyLanguage)])) ?? '';
  const found = languageNamed(language)?.ecosystem;
  if (found?.name !== 'python' && found?.name !== 'npm') {
    const what = language ? `it is written in ${language}` : 'it holds no source';
    throw new Unsuitable(`${what}, and a specification is derived from Python, JavaScript or TypeScript`);
  }
  const ecosystem: Emptied['ecosystem'] = found.name;
  if (!source.head.packages.some((each) => each.ecosystem === ecosystem && each.dir === '')) {
    const manifest = ecosystem === 'npm' ? 'package.json' : 'pyproject.toml or setup.py';
    throw new Unsuitable(`it has no ${manifest} at its root, so it cannot be installed`);
  }
  const repo = { ...whole, solution, tests, recipe: { ecosystems: [ecosystem], ...whole.recipe } };
  const start = ecosystem === 'npm' ? npmStart(source, repo) : pythonStart(source);
  const roots = projectsOf([repo]).flatMap(({ head }) => (head.dir === '' ? sourceRoots(head) : []));
  const facts = { ecosystem, language, roots, gitDir: source.gitDir, edits, hasTests: tests.some(languageOfFile) };
  return {
    ...repo,
    ...start,
    ...facts,
    code: codeFiles(
      solution,
      allLanguages().flatMap(({ name, ecosystem }) => (ecosystem === found ? name : [])),
    ),
  };
}

/** npm installs from manifests, so they are there for as long as setup runs. */
function npmStart({ head }: Source, { recipe, solution }: Planned): Pick<Planned, 'base' | 'recipe'> {
  const manifests = solution.filter((file) => /(^|\/)package\.json$/.test(file));
  const writes = manifests.map(
    (file) =>
      `mkdir -p "$(dirname ${quote(`./${file}`)})"\nprintf %s ${quote(head.text(file) ?? '')} >${quote(`./${file}`)}`,
  );
  const removal = commandLine(['rm', '-f', '--', ...manifests, 'package-lock.json']);
  return {
    // Without a tag no installed release passes for one from before the task, which would be allowed to stay.
    base: { ...only(head, (file) => manifests.includes(file)), tag: undefined },
    recipe: {
      ...recipe,
      prepare: [...writes, recipe.prepare ?? ''].join('\n'),
      setup: [recipe.setup ?? '', removal].join('\n'),
    },
  };
}

/** Some backends ask for `editables` only when they see a project, and there is none while setup runs. */
function pythonStart({ head, empty }: Source): Pick<Planned, 'base'> {
  if (!/hatchling|pdm[-.]/.test(head.text('pyproject.toml') ?? '')) return { base: empty };
  const text = (file: string): string | undefined =>
    file === 'pyproject.toml' ? '[build-system]\nrequires = ["editables"]\n' : undefined;
  return { base: { ...empty, text } };
}
