import { existsSync, readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { lockstep } from '../support/command.ts';
import { commit, folder, writeFiles } from '../support/files.ts';
import { instanceFolder, LOCAL, RIGHT_PATCH } from '../support/instance.ts';

const three = ['lib', 'app', 'cli'];
const silent = { name: 'silent', run: 'true', format: 'tap' };
const CASES = {
  joint: [
    {},
    {
      verdict: 'joint',
      sufficient: [],
      redundant: [],
      tests: {
        'checks::both changed': { role: 'target', needs: ['app', 'lib'], evidence: 'failed' },
        'checks::always holds': { role: 'guard', needs: [] },
      },
    },
  ],
  chain: [
    { repos: three, checks: { first: 'new lib && new app', second: 'new app && new cli' } },
    { verdict: 'joint' },
  ],
  'breaking-change': [
    { checks: { lib: 'new lib', adapts: '! new lib || new app' } },
    { verdict: 'joint', tests: { 'checks::adapts': { role: 'guard', needs: ['app'], joins: ['app', 'lib'] } } },
  ],
  'never-reached': [
    {
      checks: { last: 'true' },
      files: {
        'tests/lib/test/checks.sh': 'echo 1..1; grep -q new state && grep -q new ../app/state && echo ok 1 - last',
      },
    },
    { verdict: 'joint', reason: expect.stringContaining('never reached') },
  ],
  independent: [
    { checks: { lib: 'new lib', app: 'new app', regressed: '! new lib', never: 'false' } },
    {
      verdict: 'independent',
      tests: { 'checks::regressed': { role: 'regressed' }, 'checks::never': { role: 'never-passes' } },
    },
  ],
  redundant: [
    { repos: three, checks: { two: 'new lib && new app' } },
    { verdict: 'redundant-repo', redundant: ['cli'] },
  ],
  sufficient: [{ checks: { lib: 'new lib' } }, { verdict: 'single-repo', sufficient: ['lib'] }],
  'one-changed': [
    { changed: ['lib'], checks: { lib: 'new lib' } },
    { verdict: 'single-repo', changed: ['lib'] },
  ],
  'no-targets': [{ checks: { always: 'true' } }, { verdict: 'no-target-tests' }],
  'other-kind': [{ changed: ['lib'], checks: { lib: 'new lib' }, manifest: { kind: 'single' } }, { verdict: 'valid' }],
  'bad-patch': [
    { changed: ['app'], files: { 'solution/lib.patch': RIGHT_PATCH.replace('-old', '-other') } },
    { verdict: 'broken-reference', reason: expect.stringContaining('does not apply') },
  ],
  'bad-build': [
    { manifest: { repos: { app: { build: 'echo no compiler; exit 1' } } } },
    { verdict: 'broken-reference', reason: expect.stringContaining('no compiler') },
  ],
  'dead-service': [
    {
      files: {
        'compose.yaml':
          'x-lockstep: { loopback: true }\nservices: { api: { command: "false", healthcheck: { test: "false" } } }',
      },
    },
    { verdict: 'broken-reference' },
  ],
  'no-report': [
    { manifest: { suites: [silent] } },
    { verdict: 'broken-reference', reason: expect.stringContaining('gave no report') },
  ],
  'bad-setup': [
    { manifest: { environment: { setup: 'echo registry down; false; true' } } },
    { verdict: 'error', reason: expect.stringContaining('registry down') },
  ],
  'needs-docker': [
    { files: { 'compose.yaml': 'services: { db: { image: "postgres:16" } }' } },
    { verdict: 'error', reason: expect.stringContaining('needs Docker') },
  ],
};

describe('one batch', () => {
  const dirs = {};
  let result;
  beforeAll(async () => {
    for (const [id, [description]] of Object.entries(CASES)) dirs[id] = instanceFolder({ id, ...description });
    result = await lockstep(['verify', ...Object.values(dirs), '--json', '--repeat', '2', ...LOCAL]);
  });

  it.for(Object.keys(CASES))('gives %s its verdict', (id) => {
    expect(result.json.instances.find((instance) => instance.id === id)).toMatchObject(CASES[id][1]);
  });

  it('exits with 3 while errors remain, and stores every verdict but those', () => {
    expect(result.status).toBe(3);
    expect(JSON.parse(readFileSync(`${dirs.joint}/verification.json`))).toEqual(result.json.instances[0]);
    expect(existsSync(`${dirs['bad-setup']}/verification.json`)).toBe(false);
  });

  it('prints the matrix and the reason, and exits with 1 for a rejection', async () => {
    const { status, stdout } = await lockstep(['verify', dirs.independent, '--repeat', '2', ...LOCAL]);
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /independent \(discarded\)[\s\S]*patched +- +1\/2 +0\/0 +no[\s\S]*no test joins lib and app/,
    );
  });

  it("keeps independent changes under CrossSWE's rule", async () => {
    const kept = await lockstep([
      'verify',
      dirs.independent,
      '--rule',
      'crossswe',
      '--json',
      '--repeat',
      '2',
      ...LOCAL,
    ]);
    expect(kept).toMatchObject({ status: 0, json: { instances: [{ verdict: 'valid' }] } });
  });
});

it('never lets a flaky test make a join', async () => {
  // Each fresh environment tosses a coin. Twenty equal tosses happen once in half a million times.
  const checks = {
    lib: 'new lib',
    app: 'new app',
    coin: 'new lib && new app && [ $(($(od -An -N1 -tu1 /dev/urandom) % 2)) = 0 ]',
  };
  const { json } = await lockstep(['verify', instanceFolder({ checks }), '--repeat', '20', '--json', ...LOCAL]);
  expect(json.instances[0]).toMatchObject({ verdict: 'independent', flaky: ['checks::coin'] });
});

it('names an unknown commit, and still verifies the rest', async () => {
  const url = folder();
  commit(url, { state: 'old\n' });
  const bad = instanceFolder({
    id: 'bad',
    manifest: { repos: { app: { path: undefined, url, commit: 'f'.repeat(40) } } },
  });
  const { status, stderr, stdout } = await lockstep(['verify', bad, instanceFolder(), '--repeat', '1', ...LOCAL]);
  expect(status).toBe(2);
  expect(stderr).toMatch(/instance\.yaml: repos\.app: .* has no commit f{40}/);
  expect(stdout).toContain('example: joint');
});

it('verifies again before a run once the instance has changed, and skips it aloud if it is rejected', async () => {
  const dir = instanceFolder();
  const run = () => lockstep(['run', dir, '--agent', 'reference', '--out', folder(), '--json', ...LOCAL]);
  expect((await run()).stderr).toContain('Verifying example first');
  expect((await run()).stderr).not.toContain('Verifying');
  writeFiles(dir, { 'repos/app/state': 'renew\n' });
  const skipped = await run();
  expect(skipped.stderr).toContain('Skipping example, which verify rejects as single-repo');
  expect(skipped).toMatchObject({ status: 0, json: { summary: { trials: 0, passAt1: null } } });
});
