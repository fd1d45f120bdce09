import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, inject, it, onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';
import { ask } from '../src/attempt/outside/client.ts';
import * as library from '../src/index.ts';
import { JOINT_TEST } from './build/support.ts';
import { history } from './mine/history.ts';
import { bash, CALL, SOLVE } from './support/agent.ts';
import { lockstep } from './support/command.ts';
import { folder } from './support/files.ts';
import { instanceFolder, RIGHT_PATCH } from './support/instance.ts';
import { hasBubblewrap } from './support/machine.ts';
import { startRegistry } from './support/npm-registry.ts';
import { startProvider } from './support/provider.ts';

const options = { sandbox: 'local', allowUnisolated: true };

it('exports what it has promised to keep, and nothing else', () => {
  expect(Object.keys(library).sort()).toEqual([
    'InfrastructureError',
    'InputError',
    'LockstepError',
    'audit',
    'author',
    'build',
    'classify',
    'derive',
    'evaluate',
    'grade',
    'mine',
    'readRun',
    'report',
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

it('loads nothing until a job is called', () => {
  const compiled = readFileSync(path.join(inject('temporaryRoot'), 'dist/index.js'), 'utf8');
  expect([...compiled.matchAll(/ from ["'](.*)["']/g)].map(([, file]) => file)).toEqual(['./instance/errors.js']);
});

describe('the documented program', () => {
  const PROGRAM = 'examples/clones-to-report.mjs';

  it('is the one that the docs show', () => {
    expect(readFileSync('docs/library.md', 'utf8')).toContain(readFileSync(PROGRAM, 'utf8'));
  });

  it.skipIf(!hasBubblewrap)('goes from clones to a report', async () => {
    // Late enough for whichever Node runs this to be of its time.
    const day = 6600;
    const wire = history('acme/wire', [
      {
        day,
        say: 'Start',
        files: { 'package.json': { name: 'wire', version: '1.0.0' }, 'index.js': 'exports.one = (text) => text;\n' },
        tag: 'v1.0.0',
      },
      {
        day: day + 10,
        say: 'Accept lists',
        files: { 'index.js': "exports.one = (text) => text;\nexports.splitCookieList = (text) => text.split(';');\n" },
        tag: 'v1.1.0',
      },
    ]);
    const manifest = (range) => ({ name: 'gateway', scripts: { test: 'node --test' }, dependencies: { wire: range } });
    const gateway = history('acme/gateway', [
      {
        day: day + 1,
        say: 'Start',
        files: {
          'package.json': manifest('^1.0.0'),
          'index.js': "module.exports = (t) => [require('wire').one(t)];\n",
        },
      },
      {
        day: day + 11,
        say: 'Keep every cookie',
        files: {
          'package.json': manifest('^1.1.0'),
          'index.js': "module.exports = (t) => require('wire').splitCookieList(t);\n",
          'test/many.test.js': JOINT_TEST,
        },
      },
    ]);
    const registry = await startRegistry([]);
    onTestFinished(() => registry.close());
    // Under the compiled package, where its import by name is found.
    const cwd = folder();
    copyFileSync(PROGRAM, path.join(cwd, 'program.mjs'));
    const env = { ...process.env, ...registry.env, MODEL: '', DOCKER_HOST: `unix://${cwd}/no-engine.sock` };
    const args = ['program.mjs', 'out', wire.clone, gateway.clone];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd, env });
    expect(stdout).toBe('1 mined, 1 built, 1 kept\nPass@1 is 1. The report is in out/report.html\n');
    expect(readFileSync(path.join(cwd, 'out/report.html'), 'utf8')).toContain('gateway');
  });
});

describe('on a verified instance', () => {
  const instance = instanceFolder();
  const run = async (agent) => (await library.run(instance, { ...options, ...agent, out: folder() })).trials;
  beforeAll(() => library.verify(instance, { ...options, repeat: 1 }));

  async function providerOf(script) {
    const provider = await startProvider(script);
    for (const [name, value] of Object.entries(provider.env)) vi.stubEnv(name, value);
    onTestFinished(() => {
      vi.unstubAllEnvs();
      provider.close();
    });
    return provider;
  }

  it('runs the builtin agent, with its settings', async () => {
    const provider = await providerOf(({ text }) => (text.includes('echo new') ? 'Done.' : bash(SOLVE)));
    expect(await run({ agent: 'builtin', model: 'openai/m', temperature: 0.5 })).toMatchObject([
      { status: 'resolved', steps: 2, modelSettings: { temperature: 0.5 } },
    ]);
    expect(provider.requests.at(-1).body.temperature).toBe(0.5);
  });

  it('runs a preset', async () => {
    await providerOf(['Hi']);
    const agents = { mine: { version: '1', command: `${CALL}; test "$COLOUR" = blue && { ${SOLVE}; }` } };
    const presets = path.join(folder({ 'a.yaml': stringify({ agents }) }), 'a.yaml');
    expect(await run({ agent: 'mine', presets, model: 'openai/m', env: { COLOUR: 'blue' } })).toMatchObject([
      { agent: 'mine', status: 'resolved' },
    ]);
  });

  it('runs an outside agent', async () => {
    const onTurn = async ({ id }) => {
      await ask(id, { do: 'exec', command: Buffer.from(SOLVE).toString('base64') });
      await ask(id, { do: 'submit' });
    };
    expect(await run({ agent: 'outside', onTurn })).toMatchObject([{ status: 'resolved', flags: ['outside-agent'] }]);
  });

  it('leaves trials pending when it is aborted', async () => {
    const stop = new AbortController();
    const trials = await run({ agent: 'outside', signal: stop.signal, onTurn: () => stop.abort() });
    expect(trials).toMatchObject([{ status: 'pending' }]);
  });

  it('classifies and reports as the commands do', async () => {
    const out = folder();
    await library.run(instance, { ...options, agent: 'none', out });
    const classified = await library.classify(out, options);
    expect(classified).toMatchObject({ unclassified: [], trials: [{ failure: { mode: 'no-change' } }] });
    const html = path.join(folder(), 'page.html');
    expect(await library.report(out, { html })).toEqual((await lockstep(['report', out, '--json', '--trials'])).json);
    expect(existsSync(html)).toBe(true);
  });

  it('audits', async () => {
    const onResult = vi.fn();
    const audits = await library.audit(instance, { ...options, only: 'coverage', mutations: 0, onResult });
    expect(audits).toMatchObject([{ id: 'example', coverage: { ok: true } }]);
    expect(onResult.mock.calls).toEqual([audits]);
  });
});

it('challenges an instance', async () => {
  const weak = instanceFolder({ checks: { joined: 'new lib && new app || [ -e "$WORKSPACE/app/shortcut" ]' } });
  const challenge = { agent: { command: 'touch app/shortcut' } };
  expect(await library.verify(weak, { ...options, repeat: 1, challenge })).toMatchObject([{ verdict: 'single-repo' }]);
});

it('derives', async () => {
  const repo = path.join(folder({ 'twice/twice.py': 'def double(n):\n    return n * 2\n' }), 'twice');
  const shared = { ...options, out: folder() };
  expect(await library.derive('spec', repo, shared)).toMatchObject([{ id: 'twice-spec', status: 'unsuitable' }]);
  const port = library.derive('port', repo, { ...shared, to: 'javascript' });
  await expect(port).rejects.toThrow('a port needs drivers');
});

it("rejects for one instance's bad input, unless there is someone to hand it to", async () => {
  const repos = { gone: { url: folder(), commit: 'a'.repeat(40) } };
  const bad = instanceFolder({ id: 'bad', manifest: { repos } });
  await expect(library.verify(bad, options)).rejects.toBeInstanceOf(library.InputError);
  const onError = vi.fn();
  expect(await library.verify(bad, { ...options, onError })).toMatchObject([{ verdict: 'error' }]);
  expect(onError.mock.calls).toEqual([[expect.any(library.InputError), 'bad']]);
});

it.each([
  ['verify', ['x', { repeat: 0 }], 'repeat'],
  ['verify', [undefined], 'paths'],
  ['verify', ['x', { challenge: true }], 'challenge'],
  ['run', ['x'], 'options'],
  ['run', ['x', { agent: 'none' }], 'out'],
  ['run', ['x', { agent: 'nobody', out: 'y' }], 'no agent "nobody"'],
  ['run', ['x', { agent: 'builtin', out: 'y' }], 'needs --model'],
  ['run', ['x', { agent: 'builtin', out: 'y', maxCost: Number.NaN }], 'maxCost'],
  ['run', ['x', { agent: 'builtin', out: 'y', reasoningEffort: 'hihg' }], 'reasoningEffort'],
  ['run', ['x', { agent: { command: 'true' }, out: 'y', env: { 'A B': '' } }], 'env'],
  ['mine', [{ clones: 'one' }], 'clones'],
  ['mine', [{ clones: ['a', 'b'], since: new Date('never') }], 'since'],
  ['build', [{ id: 'x' }, { out: 'y' }], 'sources[0]'],
  ['audit', ['x', { only: 'both' }], 'only'],
  ['classify', [['x']], 'dir'],
  ['report', ['x', { compare: true }], 'compare'],
  ['derive', ['copy', 'x', { out: 'y' }], 'kind'],
  ['derive', ['spec', 'x', { out: 'y', waive: ['all'] }], 'waive'],
  ['evaluate', ['x', { lib: null }], 'diffs'],
])('%s refuses %j', async (job, args, message) => {
  await expect({ ...library }[job](...args)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
});

it("warns of an option that no job knows, and passes over another job's", async () => {
  const warned = once(process, 'warning');
  await library.report('nowhere', { sandbox: 'local', htlm: 'page.html' }).catch(() => {});
  expect((await warned)[0].message).toContain('"htlm"');
});
