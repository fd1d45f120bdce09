import path from 'node:path';
import { type InstancePlan, planInstance } from '../../build/plan.ts';
import type { Sources } from '../../build/read-change.ts';
import { recipeFor } from '../../build/recipes.ts';
import { readRevisions } from '../../build/snapshot.ts';
import { applyPatch, type Changes, type Tree, treeWith } from '../../git/changes.ts';
import { git } from '../../git/git.ts';
import { mirrorWith } from '../../git/mirror.ts';
import { InputError } from '../../instance/errors.ts';
import { allEcosystems } from '../../languages/index.ts';
import { BuildError } from '../../languages/shared/ecosystem.ts';
import { commandLine } from '../../sandbox/shell-words.ts';
import { withScratch } from '../../store/cache.ts';
import type { ForeignTask } from './task.ts';

/** Works out the environment from the repository itself, as `build` does. */
export async function inferredPlan(
  task: ForeignTask,
  name: string,
  url: string,
  sources: Sources,
): Promise<InstancePlan> {
  const mirror = await mirrorWith(url, [task.base], sources);
  return withScratch(sources.cacheDir, async (scratch) => {
    // The solved commit is made in a repository of our own, since the mirror may be the user's clone.
    const store = path.join(scratch, 'store');
    await git(scratch, ['clone', '--quiet', '--bare', '--shared', '--template=', '--', mirror, store]);
    const start = { store, tree: task.base };
    const [solution, tests] = [
      await changesOf(start, task.patch, 'patch'),
      await changesOf(start, task.testPatch, 'test patch'),
    ];
    const tree = await treeWith(start, new Map([...solution, ...tests]));
    const identity = ['-c', 'user.name=Lockstep', '-c', 'user.email=lockstep@example.invalid'];
    const solved = await git(store, [...identity, 'commit-tree', '-p', task.base, '-m', 'Solved', `${tree}^{tree}`]);
    const [base, head] = await readRevisions(store, task.base, solved);
    const date = new Date(task.createdAt ?? 1000 * Number(await git(store, ['log', '-1', '--format=%ct', task.base])));

    const named = [...task.failToPass, ...task.passToPass].map((test) => test.split('::')[0] ?? '');
    const listedFiles = [...new Set(named)].filter((file) => head.tree.has(file));
    const changed = { solution: [...solution.keys()], tests: [...new Set([...tests.keys(), ...listedFiles])] };
    const repos = [{ name, repo: task.repo, base, head, date, ...changed }];
    const isLoose = head.packages.length === 0 && listedFiles.some((file) => file.endsWith('.py'));
    if (isLoose && !recipeFor(sources.recipes, task.repo).suites) return loosePytestPlan(name, listedFiles);
    try {
      // Multi-SWE-bench runs every test, and SWE-bench those of the files that it lists.
      return planInstance(
        { repos, date, tests: task.benchmark === 'SWE-bench' ? 'related' : 'all' },
        allEcosystems(),
        sources.recipes,
      );
    } catch (error) {
      throw error instanceof BuildError ? new InputError(error.message) : error;
    }
  });
}

async function changesOf(base: Tree, patch: Buffer, what: string): Promise<Changes> {
  const applied = await applyPatch(base, patch);
  if ('error' in applied) throw new InputError(`its ${what} does not apply to ${base.tree}: ${applied.error}`);
  return applied.changes;
}

/** For Python files that are no package. */
function loosePytestPlan(name: string, files: readonly string[]): InstancePlan {
  const pytest = 'python3 -m pytest --rootdir=. --continue-on-collection-errors --junitxml="$REPORT"';
  return {
    environment: {
      image: 'python:3.11-bookworm',
      env: { PYTHONPATH: '$WORKSPACE/.lockstep/pytest' },
      setup: `python3 -c 'import pytest' || python3 -m pip install --target "$PYTHONPATH" pytest\n`,
    },
    builds: {},
    suites: [{ name, dir: name, run: `${pytest} ${commandLine(files.map((file) => `./${file}`))}`, format: 'junit' }],
    protect: [],
    limits: {},
    notes: ['the repository declares no package, so only pytest is installed'],
  };
}
