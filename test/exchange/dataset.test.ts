import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import { fileEntry, readEntries, writeEntries } from '../../src/exchange/folder.ts';
import { lockstep } from '../support/command.ts';
import { folder } from '../support/files.ts';
import { instanceFolder, LOCAL } from '../support/instance.ts';

let dir;
let file;
let result;
let row;

beforeAll(async () => {
  dir = instanceFolder({
    files: {
      'repos/lib/package.json': '{"license": "MIT"}',
      'repos/lib/latin1.txt': Buffer.from('caf\xe9\r\n', 'latin1'),
      'repos/lib/marked.txt': '\uFEFFa\r\nb\u2028',
      'repos/lib/run.sh': 'true',
    },
    manifest: { metadata: { landedAt: '2024-01-02T00:00:00Z' } },
  });
  chmodSync(`${dir}/repos/lib/run.sh`, 0o755);
  symlinkSync('state', `${dir}/repos/lib/link`);
  mkdirSync(`${dir}/tests/app`);
  const rejected = instanceFolder({ id: 'one-sided', checks: { lib: 'new lib' } });
  await lockstep(['verify', dir, rejected, '--repeat', '1', ...LOCAL]);
  file = `${folder()}/new/data.jsonl`;
  result = await lockstep(['export', 'jsonl', dir, rejected, '--out', file, '--json', ...LOCAL]);
  row = JSON.parse(readFileSync(file, 'utf8'));
});

it('exports what verify keeps, with its provenance and licences, and nothing null', () => {
  expect(result.json).toMatchObject({ exported: ['example'], skipped: [{ id: 'one-sided', verdict: 'single-repo' }] });
  expect(row).toMatchObject({
    verdict: 'joint',
    FAIL_TO_PASS: '["checks::both changed"]',
    provenance: '{"landedAt":"2024-01-02T00:00:00Z"}',
    repos: [
      { name: 'lib', license: 'MIT', patch: expect.stringContaining('+new') },
      { license: '', test_patch: '' },
    ],
  });
  expect([row, ...row.repos, ...row.files].flatMap(Object.values)).not.toContain(null);
});

it('imports it back byte for byte', async () => {
  const out = folder();
  expect(await lockstep(['import', file, '--out', out])).toMatchObject({ status: 0 });
  expect(await readEntries(`${out}/example`)).toEqual(await readEntries(dir));
});

it('refuses a row whose files were edited, and leaves nothing', async () => {
  const [out, text] = [folder(), JSON.stringify(row).replaceAll('Set every', 'Set no')];
  expect(await lockstep(['import', `${folder({ d: text })}/d`, '--out', out])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('edited or damaged'),
  });
  expect(readdirSync(out)).toEqual([]);
});

it('exports nothing unaudited when asked not to', async () => {
  const out = `${folder()}/data.jsonl`;
  expect(await lockstep(['export', 'jsonl', dir, '--audited', '--out', out])).toMatchObject({ status: 2 });
  expect(existsSync(out)).toBe(false);
});

it.for(['../x', '/x', 'a/../../x', 'a/.git/config', 'up/x', 'UP/x', 'up'])('writes no entry at %s', async (name) => {
  const root = folder();
  const entries = [fileEntry('up', '..', 'link'), fileEntry(name, 'text')];
  await expect(writeEntries(`${root}/in`, entries)).rejects.toThrow(/the path/);
  expect(readdirSync(root)).toEqual(['in']);
});
