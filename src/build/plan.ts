import path from 'node:path';
import { hasRole } from '../analysis/file-roles.ts';
import { quote } from '../common/shell-words.ts';
import type { ManifestInput, Suite } from '../instance/manifest.ts';
import { repoOfSuite } from '../instance/stages.ts';
import { BuildError, type Change, type Ecosystem, type Plan, type RepoChange } from '../languages/shared/ecosystem.ts';
import { scriptTestsOf } from '../languages/shared/script-tests.ts';
import { provideToolchains, toolchainDir } from '../languages/shared/toolchain.ts';
import { ecosystemsFor } from './assign.ts';
import { neglectOf } from './neglect.ts';
import { type Recipe, type Recipes, recipeFor } from './recipes.ts';
import { composeFor, guarded, type Scripts, scriptsFor } from './services/scripts.ts';
import { reachedBy, type Serving, servingsOf } from './services/serving.ts';
import { submodulePaths } from './siblings.ts';

/** All of an instance that says how it is installed, built and tested. */
export interface InstancePlan {
  environment: { image: string; setup: string; env: Record<string, string> };
  builds: Record<string, string | undefined>;
  suites: Suite[];
  /** The text of compose.yaml. */
  compose?: string | undefined;
  /** By repository: the siblings whose processes its suites reach. */
  reaches?: Record<string, string[]>;
  /** By repository: what is not built or tested, and could change the verdict. */
  gaps?: Record<string, string>;
  protect: string[];
  limits: NonNullable<ManifestInput['limits']>;
  notes: string[];
}

const PLAIN_IMAGE = 'buildpack-deps:bookworm';

type Cooked = RepoChange & { recipe: Recipe };

/**
 * Merges what each ecosystem plans with what serves the tests, and lays the recipes over it.
 * A `lenient` setup goes on past a step that fails.
 */
export function planInstance(
  given: Change,
  known: readonly Ecosystem[],
  recipes: Recipes,
  failures?: 'lenient',
): InstancePlan {
  const ecosystemsAmong = (repo: RepoChange, siblings: readonly RepoChange[]): Ecosystem[] => {
    const stated = recipeFor(recipes, repo.repo).ecosystems;
    return stated ? known.filter(({ name }) => stated.includes(name)) : ecosystemsFor(repo, siblings, known);
  };
  const servings = servingsOf(given.repos, recipes, (repo) => ecosystemsAmong(repo, given.repos));
  // A server's scripts may use its client, which is no reason to install them.
  const ecosystemsOf = ({ name }: RepoChange): Ecosystem[] => {
    const clients = servings.flatMap(({ server, client }) => (server.name === name && client !== server ? client : []));
    const siblings = given.repos.filter((each) => !clients.includes(each));
    return siblings.flatMap((each) => (each.name === name ? ecosystemsAmong(each, siblings) : []));
  };
  const repos = given.repos.map((repo) => ({ ...withRoles(repo, servings), recipe: recipeFor(recipes, repo.repo) }));
  const change = { ...given, repos };
  const plans = known.flatMap((ecosystem) => {
    const own = repos.filter((repo) => ecosystemsOf(repo).includes(ecosystem));
    return own.length > 0 ? [withScriptTests(ecosystem.plan(own, change), own)] : [];
  });
  const scripts = servings.length > 0 ? [...plans, scriptsFor(servings)] : plans;
  const suites = distinctlyNamed(suitesOf(repos, plans)).map((suite) => guarded(suite, servings));
  const reaches = Object.fromEntries(repos.map((repo) => [repo.name, reachedBy(repo, repos, servings)]));
  const neglect = repos.flatMap(
    (repo) => neglectOf(repo, repos, { hasEcosystem: ecosystemsOf(repo).length > 0, suites, reaches }) ?? [],
  );
  const notes = [
    ...scripts.flatMap(({ notes }) => notes ?? []),
    ...neglect.map(({ repo, what }) => `${repo}: ${what}`),
  ];
  if (suites.length === 0) {
    const cause = plans.length === 0 ? 'no repository has a package of a known ecosystem' : 'no test could be run';
    throw new BuildError([`${cause}; name the suites with --recipes`, ...notes].join('. '));
  }
  const testSeconds = Math.max(0, ...plans.map((plan) => plan.testSeconds ?? 0));
  return {
    environment: {
      image: repos.findLast(({ recipe }) => recipe.image)?.recipe.image ?? plans.at(-1)?.image ?? PLAIN_IMAGE,
      env: Object.assign(environmentOf(scripts), ...repos.map(({ recipe }) => recipe.env)),
      setup: setupOf(repos, scripts, failures === 'lenient'),
    },
    builds: Object.fromEntries(repos.map((repo) => [repo.name, buildOf(repo, plans)])),
    suites,
    compose: composeFor(servings),
    reaches,
    gaps: Object.fromEntries(neglect.flatMap(({ repo, what, isGap }) => (isGap ? [[repo, what]] : []))),
    protect: [
      ...plans.flatMap((plan) => plan.protect ?? []),
      ...repos.flatMap(({ name, recipe }) => recipe.protect.map((glob) => `${name}/${glob}`)),
    ],
    limits: Object.assign(testSeconds > 0 ? { testSeconds } : {}, ...repos.map(({ recipe }) => recipe.limits)),
    notes: [...new Set([...notes, ...repos.flatMap((repo) => submoduleNotes(repo, repos))])],
  };
}

function withScriptTests(plan: Plan, own: readonly Cooked[]): Plan {
  const found = own.flatMap((repo) => {
    const folder = repo.served && !repo.recipe.suites ? plan.builtIn?.[repo.name] : undefined;
    return (folder && scriptTestsOf(repo, folder)) || [];
  });
  return {
    ...plan,
    toolchains: [...plan.toolchains, ...found.flatMap(({ toolchains }) => toolchains)],
    suites: [...plan.suites, ...found.map(({ suite }) => suite)],
  };
}

function withRoles(repo: RepoChange, servings: readonly Serving[]): RepoChange {
  const own = servings.filter(({ server }) => server === repo);
  const programs = [...new Set(own.flatMap((serving) => serving.programs.map(({ name }) => name)))];
  const options = [...new Set(own.flatMap(({ buildOptions }) => buildOptions))];
  const isClient = servings.some(({ server, client }) => client === repo && server !== repo);
  return { ...repo, isClient, ...(own.length > 0 && { served: { programs, options } }) };
}

function toolchainsOf(plans: readonly Scripts[]): Plan['toolchains'] {
  const all = plans.flatMap((plan) => plan.toolchains);
  return all.filter((toolchain) => all.find(({ name }) => name === toolchain.name) === toolchain);
}

/** Later ecosystems come first on $PATH: a Python environment must shadow the python that another toolchain brings. */
function environmentOf(plans: readonly Scripts[]): Record<string, string> {
  const toolchains = toolchainsOf(plans).map(({ name }) => `${toolchainDir(name)}/bin`);
  const folders = new Set([...plans.toReversed().flatMap((plan) => plan.path), ...toolchains.reverse(), '$PATH']);
  return Object.assign({}, ...plans.map((plan) => plan.env), folders.size > 1 && { PATH: [...folders].join(':') });
}

/** Each part keeps its folder and variables to itself, and stops at its own first failure. */
function subshell(script: string): string {
  return `(\nset -e\n${script.trim()}\n)`;
}

function setupOf(repos: readonly Cooked[], plans: readonly Scripts[], isLenient: boolean): string {
  const ofRecipes = (step: 'prepare' | 'setup'): string[] =>
    repos.flatMap(({ name, recipe }) => (recipe[step] ? [`cd ${quote(name)}\n${recipe[step]}`] : []));
  const steps = [
    repos.flatMap((repo) => submoduleLinks(repo, repos)).join('\n'),
    ...ofRecipes('prepare'),
    ...plans.map((plan) => plan.setup),
    ...ofRecipes('setup'),
    ...plans.map((plan) => plan.linkProof),
  ];
  // The shell remembers where it found a toolchain, and would miss the wrapper that a step puts before it.
  const toolchains = `${provideToolchains(toolchainsOf(plans))}\nhash -r`;
  const parts = steps.filter((step) => step.trim()).map(subshell);
  return `${[toolchains, ...(isLenient ? ['set +e', ...parts, 'true'] : parts)].join('\n\n')}\n`;
}

function submoduleLinks(repo: RepoChange, all: readonly RepoChange[]): string[] {
  return all.flatMap((other) =>
    (other === repo ? [] : submodulePaths(repo, other)).map((inside) => {
      const link = `${repo.name}/${inside}`;
      const parent = path.posix.dirname(link);
      const target = path.posix.relative(`/${parent}`, `/${other.name}`);
      return `rm -rf ${quote(link)}\nmkdir -p ${quote(parent)}\nln -s ${quote(target)} ${quote(link)}`;
    }),
  );
}

function submoduleNotes(repo: RepoChange, all: readonly RepoChange[]): string[] {
  const linked = all.flatMap((other) => submodulePaths(repo, other));
  const empty = [...repo.head.submodules.keys()].filter((inside) => !linked.includes(inside));
  return empty.map((inside) => `${repo.name}: the submodule ${inside} is not part of the change, and is left empty`);
}

/** One failed build must not keep the next from being tried. */
function buildOf({ name, recipe }: Cooked, plans: readonly Plan[]): string | undefined {
  if (recipe.build !== undefined) return recipe.build.trim() ? recipe.build : undefined;
  const scripts = plans.flatMap(({ builds }) => (Object.hasOwn(builds, name) && builds[name]?.trim()) || []);
  if (scripts.length <= 1) return scripts[0] && `set -e\n${scripts[0]}\n`;
  // On the left of ||, a subshell would ignore its own set -e.
  return `failed=0\n${scripts.map((script) => `${subshell(script)}\n[ $? = 0 ] || failed=1\n`).join('')}exit $failed\n`;
}

function suitesOf(repos: readonly Cooked[], plans: readonly Plan[]): Suite[] {
  const isReplaced = (suite: Suite): boolean =>
    repos.some(({ name, recipe }) => recipe.suites && repoOfSuite(suite) === name);
  const ofRecipes = repos.flatMap(({ name, recipe, head, tests }) =>
    (recipe.suites ?? []).map((suite) => ({
      ...suite,
      run: withTestFiles(
        suite,
        tests.filter((file) => head.files.includes(file)),
      ),
      name: suite.name ?? name,
      dir: path.posix.join(name, suite.dir),
    })),
  );
  return [...plans.flatMap((plan) => plan.suites).filter((suite) => !isReplaced(suite)), ...ofRecipes];
}

/** So that one recipe serves many changes, a suite can have the changed test files, from its own folder. */
function withTestFiles({ run, dir }: Pick<Suite, 'run' | 'dir'>, changed: readonly string[]): string {
  if (!run.includes('LOCKSTEP_TESTS')) return run;
  const files = changed
    .filter((file) => !hasRole(file, 'data', 'runner-hook', 'manifest', 'lock', 'docs', 'test-support'))
    .map((file) => path.posix.relative(`/${dir}`, `/${file}`))
    .filter((file) => !file.startsWith('../'));
  return `export LOCKSTEP_TESTS=${quote(files.join(' '))}\n${run}`;
}

function distinctlyNamed(suites: readonly Suite[]): Suite[] {
  const taken = new Set<string>();
  return suites.map((suite) => {
    let name = suite.name;
    for (let count = 2; taken.has(name); count++) name = `${suite.name}-${count}`;
    taken.add(name);
    return { ...suite, name };
  });
}
