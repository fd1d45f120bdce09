import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../../src/store/package.ts';
import { CALL, commandAgent } from '../support/agent.ts';
import { lockstep } from '../support/command.ts';
import { folder } from '../support/files.ts';
import { instanceFolder, LOCAL } from '../support/instance.ts';
import { startProvider } from '../support/provider.ts';

const verify = async (dir, flags = [], options = {}) => {
  const { status, json } = await lockstep(['verify', dir, '--repeat', '1', '--json', ...LOCAL, ...flags], options);
  return { status, ...json.instances[0] };
};

it('discards a bundled case that subsets call joint, keeps the proof, and stands by it', async () => {
  const dir = folder();
  cpSync(packagePath('instances/discarded/accented-slugs'), dir, { recursive: true });
  const workaround = readFileSync(path.join(dir, 'workaround/blog.patch'), 'utf8');
  expect(await verify(dir)).toMatchObject({ status: 0, verdict: 'joint' });

  const challenged = await verify(dir, [
    '--challenge',
    ...commandAgent(`git -C blog apply <<'PATCH'\n${workaround}PATCH`),
  ]);
  expect(challenged).toMatchObject({ status: 1, verdict: 'single-repo', sufficient: ['blog'] });
  expect(challenged.challenges.filter(({ solved }) => solved)).toEqual([
    { repo: 'blog', agent: 'command', solved: true, proof: 'challenge/blog.patch' },
  ]);
  const added = (patch) => patch.split('\n').filter((line) => line.startsWith('+'));
  expect(added(readFileSync(path.join(dir, 'challenge/blog.patch'), 'utf8'))).toEqual(added(workaround));
  expect(await verify(dir)).toMatchObject({ status: 1, verdict: 'single-repo' });
});

it('shows the agent the tests and not the reference, and counts no edit to the tests or to another repository', async () => {
  const provider = await startProvider(['Hi']);
  const script = `grep -q 'both changed' lib/test/checks.sh && grep -q old lib/state && grep -q old app/state && ${CALL}
    echo new >lib/state; echo new >app/state; printf 'echo 1..2; echo ok 1 - both changed; echo ok 2 - always holds' >lib/test/checks.sh`;
  const result = await verify(instanceFolder(), ['--challenge', ...commandAgent(script), '--model', 'openai/m'], {
    env: provider.env,
  });
  expect(result).toMatchObject({
    status: 0,
    verdict: 'joint',
    challenges: [
      { repo: 'lib', solved: false },
      { repo: 'app', solved: false },
    ],
  });
  expect(provider.answered).toBe(2);
});

it('records no challenge that the provider spoiled', async () => {
  const provider = await startProvider([{ status: 401 }]);
  const result = await verify(instanceFolder(), ['--challenge', '--agent', 'builtin', '--model', 'openai/m'], {
    env: provider.env,
  });
  expect(result).toMatchObject({ status: 3, verdict: 'joint', challenges: [] });
});
