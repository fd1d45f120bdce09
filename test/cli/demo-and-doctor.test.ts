import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { lockstep } from '../support/command.ts';
import { folder } from '../support/files.ts';
import { hasBubblewrap, hasDocker } from '../support/machine.ts';

describe('lockstep demo', () => {
  it('verifies, runs, classifies and reports with no engine, key or network', { timeout: 900_000 }, async () => {
    const out = folder();
    const env = { DOCKER_HOST: `unix://${out}/no-engine.sock` };
    const { status, stdout, stderr } = await lockstep(['demo', '--out', out], { env });
    expect(status, stderr).toBe(0);
    expect(stdout).toMatch(/^1\. Verify.*joint.*\n2\. Run and classify.*cross-repo-inconsistency.*\n3\. Report/s);
    expect(stdout).toContain(`The report is in ${path.join(out, 'report.html')}`);
    expect(readFileSync(path.join(out, 'report.html'), 'utf8')).toContain('scripted: sides disagree');

    const { json } = await lockstep(['report', path.join(out, 'demo'), '--json', '--trials']);
    const statusesOf = (name) => new Set(json.trials.filter(({ agent }) => agent === name).map((each) => each.status));
    expect(statusesOf('reference')).toEqual(new Set(['resolved']));
    expect(statusesOf('scripted: other mistakes')).toEqual(new Set(['resolved', 'unresolved']));
  });

  it('writes into no folder that holds something', async () => {
    const out = folder({ notes: 'mine' });
    expect(await lockstep(['demo', '--out', out])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('not empty'),
    });
    expect(readdirSync(out)).toEqual(['notes']);
  });
});

describe('lockstep doctor', () => {
  it('says what this machine has, and that a key is set without showing it', async () => {
    const { status, json, stdout } = await lockstep(['doctor', '--json'], { env: { OPENAI_API_KEY: 'sk-private' } });
    expect(status).toBe(0);
    expect(Object.fromEntries(json.checks.map(({ name, ok }) => [name, ok]))).toMatchObject({
      git: true,
      cache: true,
      docker: hasDocker,
      bubblewrap: hasBubblewrap,
      OPENAI_API_KEY: true,
      ANTHROPIC_API_KEY: false,
    });
    expect(stdout).not.toContain('sk-private');
  });

  it('fails, with a remedy, when what everything needs is missing', async () => {
    const file = path.join(folder({ file: '' }), 'file');
    const env = { PATH: folder(), LOCKSTEP_CACHE: file, DOCKER_HOST: `unix://${file}.sock` };
    const { status, stdout } = await lockstep(['doctor'], { env });
    expect(status).toBe(3);
    expect(stdout).toMatch(/^-- +git .*Install git\.$/m);
    expect(stdout).toMatch(/^-- +cache .*Set LOCKSTEP_CACHE/m);
    expect(stdout).toMatch(/^-- +docker /m);
  });
});
