import { expect, it } from 'vitest';
import { InfrastructureError } from '../../src/instance/errors.ts';
import { pendingTrial } from '../../src/instance/trial.ts';
import { Budget } from '../../src/run/budget.ts';
import { trialKey } from '../../src/run/trial-key.ts';
import { runTrials } from '../../src/run/trials.ts';
import { RunFolder } from '../../src/store/run-folder.ts';
import { folder } from '../support/files.ts';
import { executor } from '../support/instance.ts';

function runFailing(count, obtain) {
  const instances = Array.from({ length: count }, (_, index) => ({ id: `i${index}` }));
  const planned = instances.map(({ id }) => pendingTrial(trialKey(id, 'agent', 1)));
  const admissions = new Map(instances.map(({ id }) => [id, { status: 'kept' }]));
  const shared = {
    executor: executor({ concurrency: 1 }),
    folder: new RunFolder(folder()),
    budget: new Budget(undefined, []),
  };
  return runTrials(planned, { plan: { instances, obtain }, admissions, ...shared }, {});
}

it.each([
  ['the same error', () => 'HTTP 401', 'pending'],
  ['errors of their own', (id) => `no image for ${id}`, 'error'],
])('goes on or stops after ten instances with %s', async (_, messageFor, status) => {
  const trials = await runFailing(20, ({ instance }) => Promise.reject(new InfrastructureError(messageFor(instance))));
  expect([trials[9].status, trials[19].status]).toEqual(['error', status]);
});

it('keeps what each failed turn of a trial spent', async () => {
  const [trial] = await runFailing(1, async (_key, _instance, { watcher }) => {
    for (const [turn, costUsd] of [
      ['a', 1],
      ['a', 2],
      ['b', 4],
    ])
      watcher.onProgress({ turn, effort: { costUsd }, log: '' });
    throw new InfrastructureError('HTTP 503');
  });
  expect(trial).toMatchObject({ status: 'error', costUsd: 4, abandonedCostUsd: 2 });
});
