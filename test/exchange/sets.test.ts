import { readFileSync, renameSync, symlinkSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { openInstances } from '../../src/api/paths.ts';
import { buildSet, readSet } from '../../src/api/sets.ts';
import { heldToTargets, scoringVerification, targetsOf } from '../../src/run/frozen.ts';
import { sha256 } from '../../src/store/files.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { commit, folder } from '../support/files.ts';
import { executor, instanceFolder } from '../support/instance.ts';

const FACTS = { family: 'acme', languages: ['javascript'], landedAt: '2024-01-01T00:00:00Z', foundBy: 'mine' };
const TARGETS = { count: 2, digest: sha256('s::a\ns::b\n') };

function rowOf(id, more) {
  const url = folder();
  const manifest = JSON.stringify({ name: id, scripts: { test: 'node --test' } });
  const base = commit(url, { 'package.json': manifest, 'index.js': 'exports.n = 1;\n' });
  const check = "require('node:test')('n', () => require('node:assert').equal(require('..').n, 2));\n";
  const head = commit(url, { 'index.js': 'exports.n = 2;\n', 'test/n.test.js': check });
  return { id, repos: [{ repo: `acme/${id}`, url, base, head }], ...FACTS, verdict: 'joint', repeat: 3, ...more };
}

const rows = [
  rowOf('solved', { solvable: 'solved', targets: TARGETS, services: true, join: 'failed' }),
  rowOf('reviewed', { solvable: 'reviewed' }),
];
const others = [
  { ...rows[0], id: 'compiled', join: 'compilation' },
  { ...rows[0], id: 'unfair', solvable: 'unfair' },
  { ...rows[0], id: 'taskless' },
];

function catalogue(task = 'Make n two.') {
  const tasks = ['solved', 'reviewed', 'compiled', 'unfair'].map((id) => [`tasks/${id}.md`, task]);
  const lines = [...rows, ...others].map((row) => JSON.stringify(row));
  return `${folder({ 'catalogue.jsonl': lines.join('\n'), ...Object.fromEntries(tasks) })}/catalogue.jsonl`;
}

test('core is what was shown solvable and is joint by more than compilation, and a new task is a new digest', async () => {
  const core = await readSet('lockstep:core', catalogue());
  expect(core.entries.map(({ id }) => id)).toEqual(['solved', 'reviewed']);
  expect((await readSet('lockstep:full', catalogue())).entries).toHaveLength(5);
  expect((await readSet('lockstep:core', catalogue())).pack).toEqual(core.pack);
  expect((await readSet('lockstep:core', catalogue('Other.'))).pack.digest).not.toBe(core.pack.digest);
});

test('a set is built on first use with its tasks, and goes on where it failed', async () => {
  const notices = [];
  const [file, options] = [catalogue(), { cacheDir: folder(), onNotice: (text) => notices.push(text) }];
  const { url } = rows[1].repos[0];
  renameSync(url, `${url}-away`);
  await expect(buildSet('lockstep:core', options, file)).rejects.toThrow(/1 of 2 .* could not be built: reviewed\./);
  renameSync(`${url}-away`, url);
  notices.length = 0;
  const built = await buildSet('lockstep:core', options, file);
  expect(notices).toEqual(['Building reviewed (2/2 of lockstep:core).']);
  expect(built).toMatchObject([{ pack: { name: 'lockstep:core' }, targets: TARGETS }, { targets: undefined }]);
  expect((await loadInstance(built[0].dir)).task).toBe('Make n two.\n');
  expect(await buildSet('lockstep:full', { ...options, id: ['rev*'] }, file)).toMatchObject([{ dir: built[1].dir }]);
});

test("the package's own catalogue answers to the names", async () => {
  const size = readFileSync('mining/catalogue.jsonl', 'utf8').trim().split('\n').length;
  await expect(openInstances(['lockstep:full'], { among: new Set() })).rejects.toThrow(`none of its ${size} instances`);
  await expect(openInstances(['lockstep:cor'])).rejects.toThrow(/sets are lockstep:core and lockstep:full/);
});

test("other targets than the row's are an error", () => {
  const tests = { 's::b': { role: 'target' }, 's::guard': { role: 'guard' }, 's::a': { role: 'target' } };
  expect(targetsOf({ tests })).toEqual(TARGETS);
  const held = (found) =>
    heldToTargets({ id: 'row', targets: TARGETS }, { verdict: 'joint', tests: found, warnings: ['no curl'] });
  expect(held(tests).verdict).toBe('joint');
  const renamed = { 's::a': tests['s::a'], 's::c': tests['s::b'] };
  expect(held(renamed)).toMatchObject({ verdict: 'error', reason: expect.stringMatching(/other target tests \(2, /) });
  expect(held(renamed).reason).toMatch(/\. Warning: no curl$/);
});

test('a row that missed its targets gets them with --fresh, once the machine has what it lacked', async () => {
  const [bin, cacheDir] = [folder(), folder()];
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  const dir = instanceFolder({ checks: { a: 'new lib && new app', b: 'new lib && rare-tool -c :' } });
  const targets = { count: 2, digest: sha256('checks::a\nchecks::b\n') };
  const instance = { ...(await loadInstance(dir)), targets };
  const verified = (options) => scoringVerification(instance, executor({ cacheDir, ...options }));
  expect((await verified()).reason).toMatch(/other target tests \(1, .*--fresh/);
  symlinkSync('/bin/sh', `${bin}/rare-tool`);
  expect(targetsOf(await verified({ fresh: true }))).toEqual(targets);
  expect((await verified()).verdict).not.toBe('error');
});
