import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { keepAudited } from '../../src/audit/audit-record.ts';
import { openReport } from '../../src/report/open-report.ts';
import { loadInstances } from '../../src/store/instances.ts';
import { runOf, trial } from '../report/runs.ts';
import { lockstep } from '../support/command.ts';
import { diff, folder, writeFiles } from '../support/files.ts';
import { instanceFolder, LOCAL } from '../support/instance.ts';
import { startProvider } from '../support/provider.ts';
import { jsonLines, row } from './material.ts';

it('runs the tests without each piece, stores what it finds, and so filters runs and groups reports', async () => {
  const latin1 = Buffer.from('new caf\xe9\n', 'latin1');
  const sound = instanceFolder({
    id: 'sound',
    files: { 'solution/lib/README.md': 'News.\n', 'solution/lib/logo': Buffer.from([0, 1]) },
  });
  const weak = instanceFolder({
    id: 'weak',
    changed: ['lib'],
    files: {
      'solution/app.patch': diff({ state: 'old\n' }, { state: 'new\n', 'extra.sh': 'echo untested\n' }),
      'solution/lib/state': latin1,
    },
  });
  await lockstep(['verify', sound, weak, '--repeat', '1', ...LOCAL]);
  const { status, json } = await lockstep(['audit', sound, weak, '--json', ...LOCAL]);

  expect(status).toBe(0);
  expect(json.instances).toMatchObject([
    {
      id: 'sound',
      clarity: { ok: true, findings: [] },
      coverage: { ok: true, findings: [], tried: { pieces: { evaluated: 2 } } },
    },
    { id: 'weak', coverage: { ok: false, findings: [{ kind: 'untested-file', repo: 'app', file: 'extra.sh' }] } },
  ]);
  expect(JSON.parse(readFileSync(path.join(weak, 'audit.json'), 'utf8'))).toEqual(json.instances[1]);

  const instances = await loadInstances([sound, weak]);
  const entries = Object.fromEntries(instances.map(({ id, dir, digest }) => [id, { dir, digest }]));
  const { report } = await openReport([
    runOf([trial('sound', 'unresolved'), trial('weak', 'resolved')], { instances: entries }),
  ]);
  expect(report.agents[0].slices.filter(({ by }) => by === 'audit')).toMatchObject([
    { group: 'failed audit', passAt1: 1 },
    { group: 'passed audit', passAt1: 0 },
  ]);

  const run = await lockstep([
    'run',
    sound,
    weak,
    '--audited',
    '--agent',
    'reference',
    '--out',
    folder(),
    '--json',
    ...LOCAL,
  ]);
  expect(run.json.trials.map(({ instance }) => instance)).toEqual(['sound']);
  expect(run.stderr).toContain('Skipping weak: coverage fault.');

  writeFiles(sound, { 'task.md': 'Something else.' });
  await expect(keepAudited(await loadInstances([sound]), () => {})).rejects.toThrow('no instance has passed');
});

it('gives no pass when the reference has stopped passing, or does not apply', async () => {
  const stale = instanceFolder({ id: 'stale' });
  await lockstep(['verify', stale, '--repeat', '1', ...LOCAL]);
  const verification = JSON.parse(readFileSync(path.join(stale, 'verification.json'), 'utf8'));
  verification.tests['checks::passed once'] = { role: 'guard', needs: [], joins: [] };
  writeFiles(stale, { 'verification.json': JSON.stringify(verification) });
  const broken = instanceFolder({
    id: 'broken',
    changed: ['lib'],
    files: { 'solution/app.patch': diff({ state: 'x\n' }, { state: 'y\n' }) },
  });

  const { status, json } = await lockstep(['audit', stale, broken, '--json', ...LOCAL]);
  expect(status).toBe(3);
  expect(json.instances).toMatchObject([
    { clarity: { ok: true }, coverage: { ok: null, unchecked: expect.stringContaining('no longer passes') } },
    { clarity: { ok: null }, coverage: { ok: null, unchecked: expect.stringContaining('do not apply') } },
  ]);
});

it('judges SWE-bench rows with no environment, and never passes what the model did not judge', async () => {
  const provider = await startProvider(({ text }) =>
    text.includes('Garble')
      ? 'Looks fine!'
      : JSON.stringify({ label: 'ok', reason: 'All is said.', experiences: ['made-up'] }),
  );
  onTestFinished(provider.close);
  const rows = [
    row('clear', 'Add tidy.'),
    row('unnamed', 'Strip spaces.', 'strip_edges'),
    row('garbled', 'Garble tidy.'),
  ];
  const file = path.join(folder({ 'rows.jsonl': jsonLines(rows) }), 'rows.jsonl');
  const { status, json } = await lockstep(['audit', file, '--model', 'openai/judge', '--json'], { env: provider.env });

  expect(status).toBe(3);
  expect(json.instances).toMatchObject([
    { clarity: { ok: true, judge: { label: 'ok', reason: 'All is said.', experiences: [] } }, coverage: { ok: true } },
    { clarity: { ok: false, findings: [{ identifier: 'strip_edges', file: 'tests/test_text.py', line: 8 }] } },
    { clarity: { ok: null, judge: { label: 'unjudged' } }, coverage: { ok: null, judge: { label: 'unjudged' } } },
  ]);
  expect(provider.requests.filter(({ text }) => text.includes('Garble'))).toHaveLength(6);
  expect(provider.requests.some(({ text }) => /Strip spaces.*\+def strip_edges.*relies on the name/.test(text))).toBe(
    true,
  );
});
