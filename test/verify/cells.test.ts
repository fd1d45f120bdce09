import fc from 'fast-check';
import { expect, it } from 'vitest';
import { cellKey, planCells } from '../../src/instance/cells.ts';
import { manifestSchema } from '../../src/instance/manifest.ts';
import { decide } from '../../src/verify/verdict.ts';
import { verifyInstance } from '../../src/verify/verify.ts';

const changed = ['lib', 'app'];
const CELLS = planCells(changed).map(cellKey);
const TESTS = ['lib::a.js::one', 'app::a.js::one', 'app::a.js::two', 'app::b.js::one'];
const WHOLE = { test: 90 };
const isWhole = ({ scope }) => changed.every((name) => !scope || (scope[name] && !scope[name].only));
const instance = {
  id: 'pair',
  solution: { lib: {}, app: {} },
  tests: {},
  manifest: manifestSchema.parse({
    format: 1,
    id: 'pair',
    repos: { lib: { empty: true }, app: { empty: true } },
    suites: changed.map((name) => ({ name, run: 'true', format: 'tap' })),
  }),
};

/** `behaviour(cell, test, job)` is how a test would go with all the time in the world. */
function pretend(behaviour, { takesFiles = true } = {}) {
  const ran = [];
  const evaluate = (job) => {
    const cell = cellKey(Object.keys(job.patches));
    const names = changed.filter((name) => !job.scope || job.scope[name]);
    const tests = {};
    for (const id of TESTS) {
      const [suite, file] = id.split('::');
      const { only, patience = WHOLE } = job.scope?.[suite] ?? {};
      if (!names.includes(suite) || only?.includes(file) === false) continue;
      const how = behaviour(cell, id, job);
      const isLate = how === 'hangs' || (how === 'slow' && patience.test < 80);
      ran.push({ cell, id, repeat: job.repeat, seconds: how === 'hangs' ? patience.test : 0 });
      if (isLate) tests[id] = { status: 'failed', message: 'This test timed out' };
      else tests[id] = { status: how === 'fails' ? 'failed' : 'passed' };
    }
    const log = takesFiles ? '\nlockstep: the slowest test took 0.10 s\n' : '';
    const suites = names.map((name) => ({ name, reported: true, exitCode: 0, timedOut: false, seconds: 1, log }));
    return { invalidPatches: [], builds: [], services: [], suites, tests };
  };
  const executor = {
    concurrency: 2,
    prepare: async () => ({ environment: { sandbox: 'docker', key: '' }, warnings: [], hiddenTests: {} }),
    uncheckedSuites: async () => [],
    evaluate: async (job) => evaluate(job),
  };
  return { executor, evaluate, ran };
}

it('gives what every repeat of every cell would, had each been run whole and with all its time', async () => {
  const ways = fc.constantFrom('passes', 'passes', 'fails', 'fails', 'hangs', 'slow', 'passes in repeat 3');
  const table = fc.array(fc.array(ways, { minLength: 4, maxLength: 4 }), { minLength: 4, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(table, fc.boolean(), async (rows, takesFiles) => {
      const behaviour = (cell, id, { repeat }) => {
        const how = rows[TESTS.indexOf(id)][CELLS.indexOf(cell)];
        if (cell === CELLS[0]) return how === 'passes in repeat 3' && repeat !== 3 ? 'fails' : 'passes';
        return how === 'passes in repeat 3' ? (repeat === 3 ? 'passes' : 'fails') : how;
      };
      const { executor, evaluate, ran } = pretend(behaviour, { takesFiles });
      const found = await verifyInstance(instance, executor);
      for (const [id, { needs }] of Object.entries(found.tests)) {
        for (const repo of needs) {
          const cell = changed.find((other) => other !== repo);
          const repeats = ran.filter((run) => run.id === id && run.cell === cell).map(({ repeat }) => repeat);
          expect(repeats).toEqual(expect.arrayContaining([1, 2, 3]));
        }
      }
      const matrix = (patched) =>
        [1, 2, 3].map((repeat) => evaluate({ patches: Object.fromEntries(patched.map((repo) => [repo])), repeat }));
      const { verdict, tests, cells } = decide({ kind: 'coordinated', rule: 'lockstep', changed }, matrix);
      expect(found).toMatchObject({ verdict, tests, cells });
    }),
    { seed: 1, numRuns: 200 },
  );
});

const joint = (without) => (cell, id) => (id === 'app::b.js::one' && cell !== CELLS[0] ? without : 'passes');

it('repeats only the files that failed, and waits out a hang once in each cell', async () => {
  const { executor, ran } = pretend(joint('hangs'));
  expect((await verifyInstance(instance, executor)).verdict).toBe('joint');
  const inBase = ran.filter(({ cell }) => cell === '');
  expect(inBase.filter(({ id }) => id !== 'app::b.js::one')).toHaveLength(3);
  expect(inBase.flatMap(({ seconds }) => seconds || []).sort((a, b) => a - b)).toEqual([4, 4, 90]);
});

it('waits for a slow test at one repeat too', async () => {
  const { verdict } = await verifyInstance(instance, pretend(joint('slow')).executor, { repeat: 1 });
  expect(verdict).toBe('no-target-tests');
});

it('repeats a cell whole where a suite turns out to need another', async () => {
  const { executor } = pretend((cell, id, { scope, repeat }) => {
    if (scope && !scope.lib) return 'fails';
    return id === 'app::a.js::two' && cell !== CELLS[0] && repeat !== 2 ? 'fails' : 'passes';
  });
  expect((await verifyInstance(instance, executor)).tests['app::a.js::two'].role).toBe('guard');
});

it('believes whole runs about a test that another file spoils', async () => {
  const { executor } = pretend((cell, id, job) => (isWhole(job) ? joint('fails')(cell, id) : 'passes'));
  expect((await verifyInstance(instance, executor)).verdict).toBe('joint');
});

it('does not blame a patch for what a test leaves behind when it is ended early', async () => {
  const { executor } = pretend((cell, id, { scope }) => {
    if (cell === CELLS[0]) return 'passes';
    if (id === 'app::a.js::one') return 'slow';
    return id === 'app::b.js::one' && scope.app.patience.test < 80 ? 'fails' : 'passes';
  });
  expect((await verifyInstance(instance, executor)).verdict).toBe('no-target-tests');
});

it('screens: one run of each cell rejects, and what is kept has all its repeats', async () => {
  const single = pretend((cell, id) => (id === 'app::b.js::one' && !cell.includes('app') ? 'fails' : 'passes'));
  expect(await verifyInstance(instance, single.executor, { screen: true })).toMatchObject({
    verdict: 'single-repo',
    repeat: 1,
  });
  expect(single.ran).toHaveLength(CELLS.length * TESTS.length);
  const flaky = pretend((cell, id, job) => (job.repeat === 3 ? 'passes' : joint('fails')(cell, id)));
  expect(await verifyInstance(instance, flaky.executor, { screen: true })).toMatchObject({
    verdict: 'no-target-tests',
    repeat: 3,
  });
});
