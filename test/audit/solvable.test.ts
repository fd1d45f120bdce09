import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { keepAudited } from '../../src/audit/audit-record.ts';
import { audit, run, verify } from '../../src/index.ts';
import { loadInstances } from '../../src/store/instances.ts';
import { bash, commandAgent, SOLVE } from '../support/agent.ts';
import { lockstep } from '../support/command.ts';
import { folder, writeFiles } from '../support/files.ts';
import { instanceFolder, LOCAL } from '../support/instance.ts';
import { hasBubblewrap } from '../support/machine.ts';
import { startProvider } from '../support/provider.ts';

const local = { sandbox: 'local', allowUnisolated: !hasBubblewrap };
const HALF = 'echo new >lib/state';
const STATED = { tests: [1], verdict: 'stated', quote: 'Set every `state` to new.', reason: 'app is old.' };
const UNFAIR = { tests: [1], verdict: 'unfair', reason: 'Nothing names <b>secret</b>.', waive: true };

const answer = (...causes) => `echo '${JSON.stringify({ causes })}' >"$LOCKSTEP_ANSWERS/answer.json"`;
const stored = (dir, name) => JSON.parse(readFileSync(path.join(dir, name), 'utf8'));

async function verified(options) {
  const dir = instanceFolder(options);
  await verify(dir, { ...local, repeat: 1 });
  return dir;
}

async function runOf(instances, agent, options = {}) {
  const out = folder();
  await run(instances, { ...local, agent, out, ...options });
  return out;
}

async function solvable(instance, options = {}) {
  const notices = [];
  const [result] = await audit(instance, {
    ...local,
    only: 'solvable',
    onNotice: (text) => notices.push(text),
    ...options,
  });
  return { ...result.solvable, said: notices.join('\n') };
}

it('counts only blind trials of the present task, and tells of a solution in fewer repositories', async () => {
  const instance = await verified({ checks: { joint: 'new lib && new app || test -f short-cut' } });
  const others = await Promise.all([
    runOf(instance, 'reference'),
    runOf(instance, { command: SOLVE }, { revealTests: true }),
    runOf(instance, { command: 'true' }),
  ]);
  expect(await solvable(instance, { runs: others })).toMatchObject({
    ok: null,
    basis: 'untried',
    said: 'example: passed over 3 trial(s): 1 not made by an agent, 1 with the tests in view, 1 with no change.',
  });

  const blind = await runOf(instance, { command: 'touch lib/short-cut' });
  expect(await solvable(instance, { runs: [blind] })).toMatchObject({
    ok: true,
    basis: 'solved',
    findings: [{ kind: 'fewer-repositories', text: expect.stringContaining('in lib alone') }],
  });
  expect(stored(instance, 'audit.json')).toMatchObject({ clarity: { ok: null }, coverage: { ok: null } });

  writeFiles(instance, { 'repos/lib/more': 'code\n' });
  expect(await solvable(instance, { runs: [blind] })).toMatchObject({
    basis: 'untried',
    said: expect.stringContaining('1 of other code or tests'),
  });
  writeFiles(instance, { 'repos/lib/more': null, 'task.md': 'Something else.\n' });
  expect(await solvable(instance, { runs: [blind] })).toMatchObject({
    basis: 'untried',
    said: expect.stringContaining('1 of an earlier text'),
  });
});

it('sends a false quotation back, gives up on it, and keeps a review that holds', async () => {
  const rule = 'Every state here must end up new.';
  const instance = await verified({ files: { 'repos/app/RULES': `# Rules\n\n${rule}\n` } });
  const runs = [await runOf(instance, { command: HALF })];
  const lie = answer({ ...STATED, quote: 'Set every state to brand new.' });
  expect(await solvable(instance, { runs, agent: { command: lie } })).toMatchObject({
    ok: null,
    basis: 'unreviewed',
    said: expect.stringMatching(/no usable answer in 3 tries: the quotation from the task.*is not there/),
  });

  const shown = ['Set every state to new', '^+new', 'Test 1: checks::both changed', 'new lib && new app'];
  const sees = [...shown.map((text) => `grep -q '${text}' "$LOCKSTEP_PROMPT"`), 'grep -q old lib/state'].join(' && ');
  const mended = answer({ ...STATED, verdict: 'determined', file: 'app/RULES', quote: rule });
  const command = `${sees} || exit; if grep -q 'is not there' "$LOCKSTEP_PROMPT"; then ${mended}; else ${lie}; fi`;
  const reviewed = {
    ok: true,
    basis: 'reviewed',
    trials: [{ causes: [{ tests: ['checks::both changed'], file: 'app/RULES', reviewer: 'careful' }] }],
  };
  expect(await solvable(instance, { runs, agent: { command }, label: 'careful' })).toMatchObject(reviewed);
  expect(await solvable(instance, { runs, agent: { command: answer(UNFAIR) } })).toMatchObject(reviewed);

  const provider = await startProvider([bash(answer(UNFAIR)), 'Done.']);
  onTestFinished(provider.close);
  const flags = ['--runs', ...runs, '--agent', 'builtin', '--model', 'openai/scripted', '--fresh', '--json', ...LOCAL];
  const { json } = await lockstep(['audit', instance, '--only', 'solvable', ...flags], { env: provider.env });
  expect(json.instances[0].solvable).toMatchObject({
    basis: 'unfair',
    trials: [{ causes: [{ reviewer: 'builtin with openai/scripted' }] }],
  });
});

it('keeps an unfair task out of audited runs and apart in reports, until the test is waived', async () => {
  const checks = { joint: 'new lib && new app', secret: 'test -f secret' };
  const instance = await verified({ id: 'unfair', checks, files: { 'solution/lib/secret': 'x\n' } });
  const fair = await verified({ id: 'fair' });
  const out = await runOf([instance, fair], { command: SOLVE });
  const outside = ['--agent', 'outside', '--agent-command', `lockstep turn exec - <<'END'\n${answer(UNFAIR)}\nEND`];
  const { status, stdout } = await lockstep(['audit', instance, fair, '--runs', out, ...outside, ...LOCAL]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/solvable: unfair \(0\/1 blind trials resolved\)\n.*checks::secret unfairly, says outside/);
  expect(stdout).toContain('1 passed, 1 failed, 0 undecided.');

  appendFileSync(path.join(instance, 'instance.yaml'), 'metadata: { note: edited }\n');
  const report = await lockstep(['report', out]);
  expect(report.stdout).toMatch(/By solvable.*\n +solved +command +100\.00.*\n +unfair +command +0\.00/s);
  expect(report.stdout).toContain('Nothing names <b>secret</b>. It suggests a waiver.');

  const [again] = await audit(instance, local);
  expect(again).toMatchObject({ clarity: { ok: true }, coverage: { ok: true }, solvable: { ok: false } });
  const skips = [];
  const kept = await keepAudited(await loadInstances([instance, fair]), (text) => skips.push(text));
  expect([kept.map(({ id }) => id), skips]).toEqual([['fair'], ['Skipping unfair: unfair.']]);

  appendFileSync(path.join(instance, 'instance.yaml'), 'waive: { "checks::secret": private }\n');
  expect(await solvable(instance)).toMatchObject({ ok: null, findings: [{ kind: 'unconfirmed' }] });
  expect(await solvable(instance, { runs: [out] })).toMatchObject({ ok: true, basis: 'solved', findings: [] });
});

it('refuses flags that would do nothing, and a damaged record', async () => {
  const instance = instanceFolder();
  const refusals = [
    [commandAgent('true'), 'needs some'],
    [['--max-seconds', '5'], '--max-seconds goes with --agent'],
    [['--runs', instance], 'is not a run'],
    [['--runs', instance, '--only', 'clarity'], 'does not go with'],
  ];
  const results = await Promise.all(refusals.map(([flags]) => lockstep(['audit', instance, ...flags, ...LOCAL])));
  expect(results).toMatchObject(refusals.map(([, text]) => ({ status: 2, stderr: expect.stringContaining(text) })));
  expect(existsSync(path.join(instance, 'audit.json'))).toBe(false);
  await expect(solvable(writeFiles(instance, { 'blind-trials.json': '{' }))).rejects.toThrow('blind-trials.json');
});
