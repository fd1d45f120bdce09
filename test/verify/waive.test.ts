import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { run, verify } from '../../src/index.ts';
import { listFiles } from '../../src/store/instance-files.ts';
import { SOLVE } from '../support/agent.ts';
import { lockstep } from '../support/command.ts';
import { folder, writeFiles } from '../support/files.ts';
import { instanceFolder, LOCAL } from '../support/instance.ts';

const options = { sandbox: 'local', allowUnisolated: true, repeat: 1 };
const HELPER = 'checks::private helper';
const withHelper = (manifest) =>
  instanceFolder({
    checks: { 'both changed': 'new lib && new app', 'private helper': 'test -f helper' },
    files: { 'solution/lib/helper': '' },
    manifest,
  });

function waive(dir, waivers) {
  const manifest = parse(readFileSync(`${dir}/instance.yaml`, 'utf8'));
  writeFiles(dir, { 'instance.yaml': stringify({ ...manifest, waive: waivers }) });
}

it('lists a waived test, grades without it, and runs no test again for a waiver or a reworded task', async () => {
  const [dir, cacheDir] = [withHelper(), folder()];
  await verify(dir, { ...options, cacheDir });
  const evaluated = await listFiles(`${cacheDir}/evaluations`);

  waive(dir, { [HELPER]: 'It is private.' });
  writeFiles(dir, { 'task.md': 'Other words.\n' });
  const { stdout } = await lockstep(['verify', dir, '--repeat', '1', ...LOCAL], { env: { LOCKSTEP_CACHE: cacheDir } });
  expect(stdout).toContain(`Waived: ${HELPER} (It is private.)`);
  expect(stdout).not.toContain('No longer graded');
  expect(JSON.parse(readFileSync(`${dir}/verification.json`, 'utf8'))).toMatchObject({
    verdict: 'joint',
    waived: { [HELPER]: 'It is private.' },
    tests: { [HELPER]: { role: 'waived' } },
  });
  expect(await listFiles(`${cacheDir}/evaluations`)).toEqual(evaluated);

  const { trials } = await run(dir, { ...options, cacheDir, agent: { command: SOLVE }, out: folder() });
  expect(trials).toMatchObject([{ status: 'resolved', score: 1 }]);

  const rows = `${folder()}/rows.jsonl`;
  await lockstep(['export', 'jsonl', dir, '--out', rows, ...LOCAL], { env: { LOCKSTEP_CACHE: cacheDir } });
  expect(JSON.parse(readFileSync(rows, 'utf8')).FAIL_TO_PASS).toBe('["checks::both changed"]');
});

it('decides the verdict without waived tests, and refuses an unknown id or an empty reason', async () => {
  const dir = withHelper({ waive: { 'checks::both changed': 'Too strict.' } });
  expect(await verify(dir, options)).toMatchObject([{ verdict: 'single-repo', sufficient: ['lib'] }]);
  waive(dir, { 'checks::mistyped': 'Why not.' });
  await expect(verify(dir, options)).rejects.toThrow(/instance\.yaml: waive: no test has the id "checks::mistyped"/);
  for (const reason of [' ', null]) {
    waive(dir, { [HELPER]: reason });
    await expect(verify(dir, options)).rejects.toThrow(/instance\.yaml:\d+: .*private helper.*needs a reason/);
  }
});

it("waives a test of another benchmark's lists, even one that the reference fails", async () => {
  const dir = instanceFolder({
    checks: { good: 'new lib && new app', bad: 'false' },
    manifest: { graded: { failToPass: ['good', 'bad'] }, waive: { 'checks::bad': 'It needs a network.' } },
  });
  expect(await verify(dir, options)).toMatchObject([
    { verdict: 'joint', tests: { 'checks::bad': { role: 'waived' } } },
  ]);
});

it('stands by a refutation through a reworded task, for as long as its proof passes what is graded', async () => {
  const dir = instanceFolder({
    checks: { either: '(new lib && new app) || test -f workaround', strict: 'new lib && new app' },
    manifest: { waive: { 'checks::strict': 'Too strict.' } },
  });
  const challenge = { agent: { command: 'touch lib/workaround' } };
  const refuted = [{ verdict: 'single-repo', sufficient: ['lib'] }];
  expect(await verify(dir, { ...options, challenge })).toMatchObject(refuted);

  writeFiles(dir, { 'task.md': 'Other words.\n' });
  const [reworded] = await verify(dir, options);
  expect([reworded]).toMatchObject(refuted);
  expect(reworded.challenges).toHaveLength(2);

  // As an earlier release stored it.
  writeFiles(dir, {
    'task.md': 'More.\n',
    'verification.json': JSON.stringify({ ...reworded, codeDigest: undefined }),
  });
  expect(await verify(dir, options)).toMatchObject(refuted);

  waive(dir, undefined);
  expect(await verify(dir, options)).toMatchObject([{ verdict: 'joint', challenges: [] }]);
});
