import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { bash, commandAgent, runAgent } from '../support/agent.ts';
import { lockstep } from '../support/command.ts';
import { commit, folder, git } from '../support/files.ts';
import { startGitHub, World } from '../support/github.ts';
import { LOCAL } from '../support/instance.ts';
import { hasBubblewrap } from '../support/machine.ts';
import { startRegistry } from '../support/npm-registry.ts';
import { startProvider } from '../support/provider.ts';

const SECRET = "return header.split(';').map((pair) => pair.trim()).filter((pair) => pair.includes('='));";
const TEST = "const { test } = require('node:test');\nconst assert = require('node:assert');\n";

/** With any other Node than this one, setup would go and fetch it. */
const manifest = (name, more = {}) =>
  JSON.stringify({
    name,
    version: '1.0.0',
    engines: { node: `>=${Number.parseInt(process.versions.node, 10)}` },
    scripts: { test: 'node --test' },
    ...more,
  });

const WIRE = {
  'package.json': manifest('wire'),
  'README.md': `# wire\n\nSplits cookies.\n\n## Install\n\nGet it from us.\n\n## How\n\n    ${SECRET}\n`,
  'index.js': `/** Gives the pairs of a header. */\nexports.split = function (header) {\n  ${SECRET}\n};\n${'\n'.repeat(300)}`,
  'test/split.test.js': `${TEST}test('splits', () => assert.deepEqual(require('..').split('a=1; b'), ['a=1']));
test('needs no library', () => {});
test('has a README', () => { require('..'); require('node:fs').readFileSync('README.md'); });\n`,
};

function repository(files) {
  const dir = folder();
  commit(dir, files, 'change', { GIT_COMMITTER_DATE: '2022-01-01T00:00:00Z' });
  return dir;
}

let registry;
beforeAll(async () => {
  registry = await startRegistry([]);
});
afterAll(() => registry.close());

async function derive(args, { env, out = folder() } = {}) {
  const flags = [...LOCAL, '--repeat', '1', '--out', out, '--json'];
  const result = await lockstep(['derive', 'spec', ...args, ...flags], { env: { ...registry.env, ...env } });
  const [first] = result.json?.instances ?? [];
  return { ...result, out, first, read: (name) => readFileSync(path.join(first.dir, name), 'utf8') };
}

test('an unsuitable repository gets its reason, and nothing is written', async () => {
  const { 'test/split.test.js': _, ...untested } = WIRE;
  const repos = [
    { ...WIRE, 'package.json': manifest('short'), 'index.js': 'exports.a = 1;\n' },
    { ...untested, 'package.json': manifest('untested') },
    { 'main.go': 'package main\n' },
    { 'lib.py': 'a = 1\n', 'test_lib.py': 'def test_a(): pass\n' },
  ];
  const { json, status, out } = await derive(repos.map(repository));
  expect(json.instances.map(({ reason }) => reason)).toEqual([
    expect.stringContaining('1 lines of source'),
    'it has no tests',
    expect.stringContaining('written in go'),
    expect.stringContaining('no pyproject.toml'),
  ]);
  expect([status, readdirSync(out)]).toEqual([1, []]);
});

describe.skipIf(!hasBubblewrap)('with a real installation', () => {
  test('the original scores 1 and nothing 0, and the agent sees the tests only when they are revealed', async () => {
    const scripts = { test: 'node --test', build: 'no-such-bundler' };
    const wire = repository({ ...WIRE, 'package.json': manifest('wire', { scripts, exports: './dist/index.js' }) });
    git(wire, ['remote', 'add', 'origin', 'https://github.invalid/acme/wire']);
    const world = new World();
    world.repo('acme/wire', { stars: 4 });
    const github = await startGitHub(world);
    const { first, read, stderr } = await derive([wire, '--host', github.url], { env: github.env });
    expect(first, stderr).toMatchObject({ id: 'wire-spec', status: 'derived', difficulty: 'easy', tests: 3 });
    expect(first.notes.join('\n')).toMatch(/without the library \(1\).*years old.*4 stars.*its build fails/s);
    expect(first.findings).toEqual([
      { kind: 'unreachable', where: 'wire', message: expect.stringMatching(/\(1\).*has a README/) },
    ]);
    const task = read('task.md');
    expect(task.match(/^## .*/gm)).toEqual([
      '## Description',
      '## Supports',
      '## API guide',
      '## Implementation notes',
    ]);
    expect(task).toMatch(/Splits cookies.*Gives the pairs of a header.*`index.js`: `split`/s);
    expect(task).not.toMatch(/pair\.trim|Get it from us/);
    expect(JSON.parse(read('verification.json')).cells).toMatchObject([
      { patched: ['wire'], targetsPassed: 3 },
      { patched: [], targetsPassed: 0, guardsPassed: 0 },
    ]);

    const look = commandAgent(
      'find wire -type f -not -path "*/.git/*" -not -path "*/node_modules/*"; tail "$LOCKSTEP_TASK"',
    );
    const blind = await runAgent(first.dir, look);
    expect(blind.trial.score).toBe(0);
    expect(blind.read('agent.log')).not.toMatch(/^wire\/|split\.test/m);
    const shown = (await runAgent(first.dir, [...look, '--reveal-tests'])).read('agent.log');
    expect(shown.match(/^wire\/.*/gm)).toEqual(['wire/test/split.test.js']);
    expect(shown).toContain('The tests are in place');
  });

  test('failing tests and a readable copy each make a library unsuitable', async () => {
    const broken = { ...WIRE, 'test/bad.test.js': `${TEST}test('is wrong', () => assert.fail());\n` };
    const plant =
      'mkdir -p node_modules/tool/vendor/node_modules/wire; echo {} >node_modules/tool/vendor/node_modules/wire/package.json';
    const recipes = folder({ 'r.yaml': JSON.stringify({ repos: { 'acme/wire': { setup: plant } } }) });
    const args = [repository(broken), '--recipes', path.join(recipes, 'r.yaml')];
    expect((await derive(args)).first.reason).toMatch(/tests fail with the original \(1\).*is wrong/);
    expect((await derive([...args, '--waive', 'tests'])).first.reason).toMatch(/could read a copy.*tool\/vendor/);
  });

  test('a critic has each part repaired, within bounds, and a second run asks nothing', async () => {
    const provider = await startProvider(({ body: { messages } }) => {
      const [question, last] = [JSON.stringify(messages[0]), messages.at(-1)];
      if (question.includes('Split the library')) return 'Splitting: index.js, made-up.js';
      if (question.includes('Draft one part')) {
        return last.role === 'tool'
          ? `function split(text, limit)\n\n${last.content}`
          : bash('head -n 4 wire/index.js');
      }
      if (question.includes('Repair this draft')) return 'function split(header) leaves out what has no "=".';
      return question.includes('leaves out') ? 'APPROVED' : 'It is silent on pairs without a value.';
    });
    onTestFinished(provider.close);
    const args = [repository(WIRE), '--model', 'openai/scripted', '--rounds', '2'];
    const prices = path.join(folder({ 'p.yaml': 'models: { scripted: { input: 1000, output: 0 } }' }), 'p.yaml');
    const { out, ...capped } = await derive([...args, '--max-cost', '1.5', '--prices', prices], { env: provider.env });
    expect([capped.status, capped.first.reason, provider.answered]).toEqual([
      3,
      expect.stringContaining('cap of $1.5'),
      2,
    ]);

    const { first, read, stderr } = await derive(args, { env: provider.env, out });
    expect(first.notes, stderr).toContain('"Splitting" was approved after 1 of 2 repairs');
    expect(read('task.md')).toContain('### Splitting\n\nfunction split(header) leaves out');
    const repair = provider.requests.find(({ text }) => text.includes('Repair this draft')).text;
    expect(repair).toMatch(/it gives split\(text, limit\).*it copies index.js.*silent on pairs/);

    const asked = provider.requests.length;
    expect((await derive(args, { env: provider.env, out })).first).toEqual(first);
    expect(provider.requests).toHaveLength(asked);
  });

  test('an emptied repository must fit a sibling, whose tests must need it', async () => {
    const { 'test/split.test.js': _, ...untested } = WIRE;
    const app = (condition) =>
      repository({
        'package.json': manifest('app', { dependencies: { wire: '^1' } }),
        'index.js': "const { split } = require('wire');\nexports.count = (header) => split(header).length;\n",
        'test/app.test.js': `${TEST}test('counts', () => assert.ok(${condition}));\n`,
      });
    const sibling = app("require('..').count('a=1; b=2') === 2");
    const { first, read, stderr } = await derive([repository(untested), '--with', sibling]);
    expect(first, stderr).toMatchObject({ id: 'wire-in-system', tests: 1, findings: [] });
    expect(read('task.md')).toContain('- `wire`: `split`');
    const write = `echo "exports.split = (text) => text.split(';')" >wire/index.js`;
    expect((await runAgent(first.dir, commandAgent(write))).trial.status).toBe('resolved');

    const unneeded = await derive([repository(WIRE), '--with', app('true')]);
    expect(unneeded.first.reason).toContain('no test of its siblings needs it');
  });
});
