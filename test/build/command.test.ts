import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeAuthored } from '../../src/build/instance-folder.ts';
import { readEntries } from '../../src/exchange/folder.ts';
import { resolveUrl } from '../../src/git/checkout.ts';
import { gapBehind } from '../../src/instance/gaps.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { lockstep } from '../support/command.ts';
import { folder, git } from '../support/files.ts';
import { IMAGE, SANDBOXES } from '../support/machine.ts';
import { startRegistry } from '../support/npm-registry.ts';
import { startProvider } from '../support/provider.ts';
import { candidatesFile, changed, JOINT_TEST, manifestIn, nodeTest, planned, wireAndGateway } from './support.ts';

const repos = wireAndGateway();
const registry = await startRegistry([]);
const SANDBOX = ['--sandbox', SANDBOXES.at(-1), '--image', IMAGE];
const recipesFile = (text) => path.join(folder({ 'recipes.yaml': text }), 'recipes.yaml');

async function build(candidates, flags, env = {}) {
  const out = folder();
  const args = ['build', candidatesFile(...candidates), '--out', out, '--json', ...flags];
  const result = await lockstep(args, { env: { ...registry.env, ...env } });
  return { ...result, out, results: result.json?.instances };
}

test('a batch goes on past every candidate that cannot be built, and says why', async () => {
  const candidates = [
    { id: 'unknown-commit', repos: [{ ...repos[0], head: 'f'.repeat(40) }] },
    { id: '../escape', repos },
    { id: 'twice', repos: [repos[0], repos[0]] },
    { id: 'untested', repos: [repos[0]] },
    { id: 'foreign', repos: [changed('acme/gem', { 'a.rb': '' }, { 'a.rb': '1', 'test/a.rb': '' })] },
    { id: 'good', repos, expected: 'is ignored' },
  ];
  const { status, results, out, stderr } = await build(candidates, ['--no-setup']);
  expect(results.map((result) => [result.status, result.step, result.reason])).toEqual([
    ['failed', 'fetch', expect.stringContaining('has no commit ffff')],
    ['failed', 'fetch', expect.stringContaining('may hold only letters')],
    ['failed', 'fetch', expect.stringContaining('listed twice')],
    ['no-tests', undefined, expect.stringContaining('no test')],
    ['failed', 'plan', expect.stringContaining('known ecosystem')],
    ['built', undefined, undefined],
  ]);
  expect(readdirSync(out).sort()).toEqual(['foreign.log', 'good', 'twice.log', 'unknown-commit.log']);
  expect(status).toBe(2);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('a clone, bare or not, stands in for the public URL on this machine only', async () => {
  const [wire, gateway] = repos;
  const bare = folder();
  git(bare, ['clone', '--quiet', '--bare', wire.url, '.']);
  git(gateway.url, ['remote', 'add', 'origin', 'git@github.com:Acme/gateway.git']);
  const facts = [gateway, wire].map(({ url, ...rest }) => rest);
  const clones = ['--clone', `acme/wire=${bare}`, '--clone', gateway.url];
  const { results } = await build([{ id: 'wire-1+gateway-2', repos: facts }], ['--no-setup', ...clones]);
  const { dir, manifest } = await loadInstance(results[0].dir);
  expect(Object.entries(manifest.repos)).toMatchObject([
    ['wire', { url: 'https://github.com/acme/wire', commit: wire.base }],
    ['gateway', { url: 'https://github.com/Acme/gateway', commit: gateway.base }],
  ]);
  expect(Object.values(manifest.repos).map(({ url }) => resolveUrl(url, dir))).toEqual([bare, gateway.url]);
  expect((await readEntries(dir)).filter(({ content }) => content.includes(bare))).toEqual([]);
});

test('the setup lies beside the manifest, and is part of the digests', async () => {
  const { dir } = await planned(repos);
  const before = await loadInstance(dir);
  expect(before.manifest.environment.setup).toBe(readFileSync(path.join(dir, 'setup.sh'), 'utf8'));
  expect(readFileSync(path.join(dir, 'instance.yaml')).length).toBeLessThan(3000);
  appendFileSync(path.join(dir, 'setup.sh'), 'true\r\n');
  const after = await loadInstance(dir);
  expect(after.manifest.environment.setup).toMatch(/\ntrue\n$/);
  expect([after.digest === before.digest, after.codeDigest === before.codeDigest]).toEqual([false, false]);
  rmSync(path.join(dir, 'setup.sh'));
  await expect(loadInstance(dir)).rejects.toThrow('environment.setupFile: setup.sh does not exist');
});

test('building nothing is a failure', async () => {
  expect((await build([{ id: 'untested', repos: [repos[0]] }], ['--no-setup'])).status).toBe(1);
});

test('a repository that nothing builds keeps a verdict from calling a patch needless', async () => {
  const client = changed('acme/client', { 'a.zig': '1' }, { 'a.zig': '2', 'test/a.zig': '' });
  const { dir, notes } = await planned([...repos, client]);
  expect(notes).toContain('client: nothing is installed, built or tested there: its language is unknown');
  const tests = { 'gateway::splits cookies': { role: 'target' } };
  const [gapped, whole] = await Promise.all([dir, (await planned(repos)).dir].map((each) => loadInstance(each)));
  expect(gapBehind(gapped, { verdict: 'redundant-repo', tests })).toContain('client: nothing is installed');
  expect(gapBehind(gapped, { verdict: 'joint', tests })).toBeUndefined();
  expect(gapBehind(whole, { verdict: 'single-repo', tests })).toBeUndefined();
  const dead = { 'wire::one': { role: 'target' }, 'gateway::splits cookies': { role: 'never-passes' } };
  expect(gapBehind(whole, { verdict: 'single-repo', tests: dead })).toContain('gateway: none of its tests passes');
});

test("a client's new tests that skip keep a verdict from saying that nothing joins", async () => {
  const instance = await loadInstance((await planned(repos)).dir);
  const tests = { 'wire::one': { role: 'target' }, 'gateway::old': { role: 'target' } };
  const gap = (verdict, skipped) => gapBehind(instance, { verdict, tests }, skipped);
  expect(gap('independent', ['gateway::new'])).toBeUndefined();
  instance.manifest.repos.gateway.reaches = ['wire'];
  for (const verdict of ['independent', 'single-repo'])
    expect(gap(verdict, ['gateway::new'])).toContain('gateway: new tests skip against wire: gateway::new');
  expect([gap('joint', ['gateway::new']), gap('independent', ['wire::new'])]).toEqual([undefined, undefined]);
});

test('a repository stands alone unless it declares a later one, or a test of it imports one', async () => {
  const standalone = async (upstream, test = '') => {
    const library = changed(
      'acme/lib',
      { 'package.json': { name: 'lib', ...upstream } },
      { 'index.js': '1', 'test/a.test.js': test },
    );
    const manifest = { name: '@acme/app', dependencies: { lib: '1' } };
    const app = changed('acme/app', { 'package.json': manifest }, { 'index.js': '1', 'test/a.test.js': '' });
    const found = (await planned([library, app])).manifest.repos;
    return Object.keys(found).filter((name) => found[name].standalone);
  };
  expect(await standalone({}, '// As @acme/app does')).toEqual(['lib']);
  expect(await standalone({ devDependencies: { '@acme/app': '1' } })).toEqual([]);
  expect(await standalone({}, "require('@acme/app/helpers');")).toEqual([]);
});

test('building again replaces its own files, and never an edited one', async () => {
  const out = folder();
  const { dir } = await planned(repos, { out });
  await planned([repos[1]], { out });
  expect(readdirSync(path.join(dir, 'solution'))).toEqual(['gateway.patch']);
  appendFileSync(path.join(dir, 'task.md'), 'My own words');
  expect(await planned(repos, { out })).toMatchObject({
    step: 'write',
    reason: expect.stringContaining('task.md was edited'),
  });
  expect(readFileSync(path.join(dir, 'task.md'), 'utf8')).toContain('My own words');
});

test('a row takes its waivers, and the task beside its file, and follows them when built again', async () => {
  const waive = { 'gateway::splits cookies': 'It calls a private helper.' };
  const rows = [
    { id: 'written', repos, waive },
    { id: 'plain', repos },
  ];
  const home = folder({
    'rows.jsonl': rows.map((row) => JSON.stringify(row)).join('\n'),
    'tasks/written.md': '\uFEFF# Cookies\r\n\r\nSplit them.',
  });
  const [out, task] = [folder(), path.join(home, 'tasks/written.md')];
  const again = () => lockstep(['build', path.join(home, 'rows.jsonl'), '--out', out, '--no-setup']);
  const taskOf = (id) => readFileSync(path.join(out, id, 'task.md'), 'utf8');

  expect((await again()).status).toBe(0);
  expect(taskOf('written')).toBe('# Cookies\n\nSplit them.\n');
  expect(manifestIn(path.join(out, 'written'))).toMatchObject({
    waive,
    metadata: { taskWrittenBy: 'tasks/written.md' },
  });
  expect(manifestIn(path.join(out, 'plain'))).not.toHaveProperty('waive');

  writeFileSync(task, 'Mended.');
  await again();
  expect(taskOf('written')).toBe('Mended.\n');

  writeFileSync(task, ' \n');
  expect(await again()).toMatchObject({ status: 2, stderr: expect.stringContaining('written.md: the task is empty') });

  rmSync(task);
  await again();
  expect(taskOf('written')).toBe(taskOf('plain'));

  const dir = path.join(out, 'written');
  const manifest = readFileSync(path.join(dir, 'instance.yaml'), 'utf8');
  await writeAuthored(dir, 'Authored.', manifest.replace('metadata:', 'metadata:\n  authored: { rounds: 1 }'));
  writeFileSync(task, 'From the row.');
  expect((await again()).stdout).toContain('authored there is kept, and tasks/written.md is not used');
  expect(taskOf('written')).toBe('Authored.');
});

test('an unknown key of a recipe, and one id for two changes, stop the command', async () => {
  const recipes = await build(
    [{ id: 'a', repos }],
    ['--recipes', recipesFile('repos:\n  acme/wire:\n    biuld: make\n')],
  );
  expect(recipes).toMatchObject({ status: 2, stderr: expect.stringMatching(/recipes.yaml:3: .*unknown key "biuld"/) });
  const twins = await build(
    [
      { id: 'a', repos },
      { id: 'a', repos: [repos[0]] },
    ],
    [],
  );
  expect(twins).toMatchObject({ status: 2, stderr: expect.stringMatching(/jsonl:2: the id "a"/) });
});

test('without a sandbox the instance is written untried, aloud', async () => {
  const env = { DOCKER_HOST: `unix://${folder()}/none.sock` };
  const { status, results } = await build([{ id: 'a', repos }], ['--sandbox', 'docker'], env);
  expect([status, results[0].notes]).toEqual([
    0,
    expect.arrayContaining([expect.stringContaining('its setup was not tried')]),
  ]);
});

describe.skipIf(SANDBOXES.length === 0)('in a sandbox', () => {
  const uninstallable = wireAndGateway({ gateway: { dependencies: { wire: '1', private: '1' } } });
  const BY_HAND = {
    ecosystems: [],
    setup: 'mkdir node_modules && ln -s ../../wire node_modules/wire',
    suites: [{ run: 'node --test --test-reporter=tap test/many.test.js >"$REPORT"', format: 'tap' }],
  };

  test('a failed setup is reported with its log, and a recipe mends it', async () => {
    const { status, results, out } = await build([{ id: 'a', repos: uninstallable }], SANDBOX);
    expect([status, results[0].step, existsSync(path.join(out, 'a'))]).toEqual([3, 'setup', false]);
    expect(readFileSync(results[0].log, 'utf8')).toMatch(/404.*private/);

    const recipes = recipesFile(JSON.stringify({ repos: { 'ACME/gateway': BY_HAND } }));
    const mended = await build([{ id: 'a', repos: uninstallable }], [...SANDBOX, '--no-probe', '--recipes', recipes]);
    const { json } = await lockstep(['verify', mended.out, '--repeat', '1', '--json', ...SANDBOX]);
    expect(json.instances[0].verdict).toBe('joint');
  });

  /** A scripted model: it proves the loop, not that a real one can do the job. */
  async function withModel(candidateRepos, answers) {
    const asked = [];
    const provider = await startProvider(({ text }) => {
      if (!/You write hidden tests/.test(text)) return 'No task';
      asked.push(text);
      return JSON.stringify(answers[Math.min(asked.length, answers.length) - 1]);
    });
    const result = await build(
      [{ id: 'a', repos: candidateRepos }],
      [...SANDBOX, '--no-probe', '--model', 'openai/scripted'],
      provider.env,
    );
    provider.close();
    return { ...result.results[0], asked };
  }

  test('tests that a model writes are marked, and face verify', async () => {
    const answer = (file, content) => ({ files: [{ repo: 'acme/gateway', path: file, content }] });
    const answers = [
      answer('index.js', 'is source'),
      answer('test/a.test.js', nodeTest('proves nothing', '')),
      answer('test/many.test.js', JOINT_TEST),
    ];
    const { dir, asked } = await withModel(wireAndGateway({ withTests: false }), answers);
    expect(asked.slice(1)).toEqual([
      expect.stringContaining('new test file'),
      expect.stringContaining('no-target-tests'),
    ]);
    expect(manifestIn(dir).metadata.testsWrittenBy).toBe('openai/scripted');
    expect(readFileSync(path.join(dir, 'tests/gateway.patch'), 'utf8')).toContain('splits cookies');
  });
});
