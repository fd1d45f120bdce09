import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { author, verify } from '../../src/index.ts';
import { saveDiscussion } from '../../src/mine/github/discussion.ts';
import { contextFiles } from '../../src/store/instance-files.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { readVerification } from '../../src/verify/stored.ts';
import { nodeTest } from '../build/support.ts';
import { bash, commandAgent } from '../support/agent.ts';
import { lockstep } from '../support/command.ts';
import { folder, writeFiles } from '../support/files.ts';
import { instanceFolder, LOCAL } from '../support/instance.ts';
import { startProvider } from '../support/provider.ts';
import { startWithTurns } from '../support/turns.ts';

const options = { sandbox: 'local', allowUnisolated: true };
const SENTENCE = 'Every one of the states has been old for far too long, and users complain.';
const read = (dir, name) => readFileSync(`${dir}/${name}`, 'utf8');
const answer = (name, text) => `cat >"$LOCKSTEP_ANSWERS/${name}" <<'TEXT'\n${text}\nTEXT\n`;

/** Verified with one repeat, which authoring must keep. */
async function verified(settings) {
  const dir = instanceFolder(settings);
  await verify(dir, { ...options, repeat: 1 });
  return dir;
}

/** A name that the task must state, and a private one that only a test of its own needs. */
const NAMES = {
  manifest: { suites: [{ name: 'app', dir: 'app', run: 'node --test --test-reporter=tap >"$REPORT"', format: 'tap' }] },
  changed: [],
  files: {
    'task.md': `${SENTENCE}\n`,
    'tests/lib/test/checks.sh': '',
    'repos/lib/index.js': '',
    'repos/app/index.js': '',
    'solution/lib/index.js': 'exports.base = () => 1;\nexports.innerHelper = () => 1;\n',
    'solution/app/index.js': "exports.countStates = () => require('../lib').base();\n",
    'tests/app/test/a.test.js': nodeTest('counts', "assert.ok(require('..').countStates());"),
    'tests/app/test/b.test.js': nodeTest('helps', "assert.ok(require('../../lib').innerHelper());"),
  },
};

it('sends a draft back with all its faults, and adopts the mended one with its waiver', async () => {
  const dir = await verified(NAMES);
  const before = `# Mine.\n${read(dir, 'instance.yaml')}`;
  writeFiles(dir, { 'instance.yaml': before });
  const waive = { 'app::helps': 'It calls a private helper.' };
  const provider = await startProvider([
    bash(answer('task.md', SENTENCE) + answer('waive.json', '{"app::counts": "Hard."}')),
    'Done.',
    bash(answer('task.md', 'Add `countStates()`, which is truthy.') + answer('waive.json', JSON.stringify(waive))),
    'Done.',
  ]);
  const args = ['author', dir, '--agent', 'builtin', '--model', 'openai/m', '--rounds', '1', '--json', ...LOCAL];
  const { status, json, stderr } = await lockstep(args, { env: provider.env });
  expect(json.instances, stderr).toMatchObject([{ status: 'authored', drafts: 2, waived: waive }]);
  expect(status).toBe(0);

  const [first, , second] = provider.requests.map(({ text }) => text);
  for (const shown of [SENTENCE, '+exports.innerHelper', 'assert.ok', 'app::counts']) expect(first).toContain(shown);
  expect(first).not.toContain('You are a software engineer');
  for (const finding of [/copied from the earlier task/, /verdict is single-repo/, /relies on the name \\"countStates/])
    expect(second).toMatch(finding);

  expect(read(dir, 'task.md')).toBe('Add `countStates()`, which is truthy.\n');
  expect(read(dir, 'task.earlier.md')).toBe(`${SENTENCE}\n`);
  expect(read(dir, 'instance.yaml').startsWith(before)).toBe(true);
  const instance = await loadInstance(dir);
  expect(instance.manifest).toMatchObject({ waive, metadata: { taskWrittenBy: 'openai/m', authored: { drafts: 2 } } });
  expect(await readVerification(instance)).toMatchObject({ verdict: 'joint', repeat: 1, waived: waive });
  expect(readdirSync(dir).filter((name) => /draft|findings|audit/.test(name))).toEqual([]);
  expect(await contextFiles(instance, dir)).not.toContain('task.earlier.md');
});

it('keeps the task when every draft fails, and leaves the last one to be read', async () => {
  const dir = await verified();
  const [manifest, verification] = [read(dir, 'instance.yaml'), read(dir, 'verification.json')];
  const script = `if test -d "$LOCKSTEP_MATERIAL/draft"; then exit 1; fi
${answer('task.md', 'Renew the states.')}${answer('waive.json', '{"checks::nothing": "Why not."}')}`;
  const { status, stdout } = await lockstep(['author', dir, ...commandAgent(script), '--rounds', '1', ...LOCAL]);
  expect(status).toBe(1);
  expect(stdout).toContain('draft 2 still has faults');
  expect(read(dir, 'task.draft.md')).toBe('Renew the states.\n');
  expect(read(dir, 'task.findings.md')).toMatch(/no test has the id "checks::nothing".*\n.*unfinished \(crashed\)/);
  expect(['task.md', 'instance.yaml', 'verification.json'].map((name) => read(dir, name))).toEqual([
    'Set every state to new.\n',
    manifest,
    verification,
  ]);
});

it('keeps a draft whose checks end in an error', async () => {
  const dir = await verified();
  const onProgress = (text) => {
    if (text.endsWith('checking')) throw new Error('the disk is full');
  };
  const results = await author(dir, { ...options, agent: { command: answer('task.md', 'Renew.') }, onProgress });
  expect(results).toMatchObject([{ status: 'error', reason: 'the disk is full' }]);
  expect([read(dir, 'task.draft.md'), read(dir, 'task.md')]).toEqual(['Renew.\n', 'Set every state to new.\n']);
});

it('goes on past an instance that cannot be authored, shows the discussion, and resumes', async () => {
  const thread = { name: 'acme/lib#1', title: 'Said in review', body: '', createdAt: '', comments: [] };
  const discussion = { format: 1, pull: thread, issues: [], reviews: [], labels: [], people: [] };
  await saveDiscussion(process.env.LOCKSTEP_CACHE, 'acme/lib', 'abc', discussion);
  const good = await verified({
    id: 'good',
    manifest: { metadata: { repos: { lib: { repo: 'acme/lib', head: 'abc' } } } },
  });
  const single = await verified({ id: 'single', checks: { one: 'new lib' } });
  const broken = instanceFolder({
    id: 'broken',
    manifest: { repos: { gone: { url: folder(), commit: 'f'.repeat(40) } } },
  });
  const agent = { command: 'tail -1 "$LOCKSTEP_MATERIAL/discussion.md" >"$LOCKSTEP_ANSWERS/task.md"' };
  const statuses = async (paths, more) =>
    (await author(paths, { ...options, agent, ...more })).map(({ status }) => status);

  expect(await statuses([broken, single, good], { label: 'me' })).toEqual(['error', 'skipped', 'authored']);
  expect(read(good, 'task.md')).toBe('# Said in review\n');
  expect(parse(read(good, 'instance.yaml')).metadata.taskWrittenBy).toBe('me');
  expect(await statuses(good)).toEqual(['skipped']);
  expect(await statuses(good, { again: true, agent: { command: answer('task.md', 'Anew.') } })).toEqual(['authored']);
  expect(['task.earlier.md', 'task.earlier.2.md', 'task.md'].map((name) => read(good, name))).toEqual([
    'Set every state to new.\n',
    '# Said in review\n',
    'Anew.\n',
  ]);
});

it("takes an outside agent's answer, and changes nothing when it is interrupted", async () => {
  const dir = await verified();
  const files = readdirSync(dir);
  const started = startWithTurns(['author', dir, ...LOCAL]);
  await lockstep(['turn', 'exec', '--turn', await started.turn(), answer('task.md', 'Half.')]);
  started.child.kill('SIGINT');
  expect((await started.done).status).toBe(130);
  expect([readdirSync(dir), read(dir, 'task.md')]).toEqual([files, 'Set every state to new.\n']);

  const command = `lockstep turn exec 'echo Whole. >"$LOCKSTEP_ANSWERS/task.md"'`;
  const { status } = await lockstep(['author', dir, '--agent', 'outside', '--agent-command', command, ...LOCAL]);
  expect([status, read(dir, 'task.md')]).toEqual([0, 'Whole.\n']);
});
