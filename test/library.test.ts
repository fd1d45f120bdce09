import { expect, it } from 'vitest';
import * as library from '../src/index.ts';
import { folder } from './support/files.ts';
import { instanceFolder, RIGHT_PATCH } from './support/instance.ts';

const options = { sandbox: 'local', allowUnisolated: true };

it('exports what it has promised to keep, and nothing else', () => {
  expect(Object.keys(library).sort()).toEqual([
    'InfrastructureError',
    'InputError',
    'LockstepError',
    'evaluate',
    'grade',
    'readRun',
    'run',
    'verify',
  ]);
});

it('verifies, runs, grades and evaluates', async () => {
  const [dir, out] = [instanceFolder(), folder()];
  expect(await library.verify(dir, { ...options, repeat: 1 })).toMatchObject([{ verdict: 'joint' }]);

  const result = await library.run(dir, { ...options, agent: { command: 'echo new >lib/state' }, out });
  expect(result.trials).toMatchObject([
    { status: 'unresolved', failure: { mode: 'missed-repository', blame: ['app'] } },
  ]);
  expect(await library.readRun(out)).toEqual(result);

  const patches = { lib: RIGHT_PATCH, app: RIGHT_PATCH };
  const predictions = `${folder({ p: JSON.stringify({ instance_id: 'example', model_patch: patches }) })}/p`;
  expect((await library.grade(predictions, [dir], { ...options, out: folder() })).summary.passAt1).toBe(1);
  expect((await library.evaluate(dir, patches, options)).tests['checks::both changed'].status).toBe('passed');
});

it('refuses options that would give a verdict on nothing', async () => {
  await expect(library.verify(instanceFolder(), { repeat: 0 })).rejects.toBeInstanceOf(library.InputError);
});
