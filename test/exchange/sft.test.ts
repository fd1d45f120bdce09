import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { messagesOf } from '../../src/exchange/sft/chat.ts';
import { exportSft } from '../../src/exchange/sft/export.ts';
import { difficultyOf, EQUAL_WEIGHTS, fitWeights, normalise } from '../../src/exchange/sft/filter.ts';
import { runOf, trial } from '../report/runs.ts';
import { lockstep } from '../support/command.ts';
import { folder } from '../support/files.ts';

const user = (message, source = 'user') => ({ source, message });
const call = (content) => ({
  source: 'agent',
  message: '',
  tool_calls: [{ tool_call_id: 'c', function_name: 'bash', arguments: { command: 'ls' } }],
  observation: content === undefined ? undefined : { results: [{ source_call_id: 'c', content }] },
});

function trajectory(failures) {
  const steps = [user('Do it.'), call('ok'), ...Array(failures).fill(call('[Exit status 1]')), user('Done.', 'agent')];
  const numbered = steps.map((step, at) => ({ ...step, step_id: at + 1 }));
  return JSON.stringify({ schema_version: 'ATIF-v1.7', agent: { name: 'a', version: '1' }, steps: numbered });
}

function audit(id, ok, digest = 'digest') {
  const [clarity, coverage] = [true, ok].map((answer) => ({ ok: answer, findings: [] }));
  return { [`instances/${id}/audit.json`]: JSON.stringify({ format: 1, id, digest, checks: 1, clarity, coverage }) };
}

/** Two instances on which the same score was reached, one with far more effort. */
function run(files = {}) {
  const trials = [
    trial('easy', 'unresolved', { score: 0.75 }),
    trial('easy', 'resolved', { attempt: 2 }),
    trial('hard', 'unresolved', { score: 0.75 }),
    trial('hard', 'error', { attempt: 2 }),
    trial('hard', 'resolved', { agent: 'reference' }),
  ];
  const recorded = trials
    .slice(0, 4)
    .map(({ id, instance }) => [`trials/${id}/trajectory.json`, trajectory(instance === 'hard' ? 5 : 0)]);
  const instances = { easy: { metadata: { lines: 300 } }, hard: { metadata: { lines: 9000 } } };
  return runOf(trials, { instances, files: { ...Object.fromEntries(recorded), ...files } });
}

async function exported(dir, options = {}) {
  const [out, skipped] = [path.join(folder(), 'train.jsonl'), []];
  const result = await exportSft([dir], { out, onSkip: (text) => skipped.push(text), ...options });
  return {
    ...result,
    skipped,
    lines: readFileSync(out, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  };
}

describe('export sft', () => {
  test('keeps on a hard task a score that it drops on an easy one', async () => {
    const { lines, dropped, instances } = await exported(run());
    expect(lines.map(({ instance, score }) => [instance, score])).toEqual([
      ['easy', 1],
      ['hard', 0.75],
    ]);
    expect(dropped).toEqual({ notAudited: 0, unscored: 1, noTrajectory: 1, belowThreshold: 1 });
    expect(instances[1].signals).toEqual({ steps: 7, repairs: 5, lines: 9000, passRate: 0.75 });
    expect(lines[0].messages).toEqual([
      { role: 'user', content: 'Do it.' },
      {
        role: 'assistant',
        content: '',
        tool_calls: [{ id: 'c', type: 'function', function: { name: 'bash', arguments: { command: 'ls' } } }],
      },
      { role: 'tool', tool_call_id: 'c', name: 'bash', content: 'ok' },
      { role: 'assistant', content: 'Done.' },
    ]);
    expect(lines[0].tools).toMatchObject([{ function: { name: 'bash', parameters: { required: ['command'] } } }]);
  });

  test.each([
    ['failed', audit('hard', false), 'coverage fault'],
    ['gave no answer', audit('hard', null), 'coverage unchecked'],
    ['is of other files', audit('hard', true, 'older'), 'have not been audited'],
    ['is missing', {}, 'have not been audited'],
  ])('--audited leaves out an instance whose audit %s', async (_, files, reason) => {
    const { lines, skipped } = await exported(run({ ...audit('easy', true), ...files }), { audited: true });
    expect(lines.map(({ instance }) => instance)).toEqual(['easy']);
    expect(skipped).toEqual([expect.stringContaining(reason)]);
  });

  test('a line with a new field or type comes early, where a loader infers its columns', async () => {
    const trials = [1, 1, 1, 0.95].map((score, at) => trial('one', 'resolved', { attempt: at + 1, score }));
    const files = Object.fromEntries(trials.map(({ id }) => [`trials/${id}/trajectory.json`, trajectory(0)]));
    expect((await exported(runOf(trials, { files }))).lines.map(({ attempt }) => attempt)).toEqual([1, 4, 2, 3]);
  });

  test('weights are fitted to a file of comparisons', async () => {
    const file = (easier) => path.join(folder({ 'c.jsonl': JSON.stringify({ harder: 'hard', easier }) }), 'c.jsonl');
    const { weights } = await exported(run(), { comparisons: file('easy') });
    expect(weights.passRate).toBeLessThan(weights.steps);
    await expect(exported(run(), { comparisons: file('typo') })).rejects.toThrow(/c\.jsonl:1.*typo/);
  });

  test('with nothing to keep, an earlier file stays', async () => {
    const out = path.join(folder({ 'train.jsonl': 'earlier' }), 'train.jsonl');
    const { status, stderr } = await lockstep(['export', 'sft', run(), '--audited', '--out', out]);
    expect([status, readFileSync(out, 'utf8')]).toEqual([2, 'earlier']);
    expect(stderr).toContain('--audited: no instance has passed');
  });
});

test('any trajectory gives a conversation that a strict chat template takes', () => {
  const step = fc.constantFrom(
    user('s', 'system'),
    user('u'),
    user('a', 'agent'),
    user('', 'agent'),
    call('r'),
    call(),
  );
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      const roles = messagesOf({ steps }).map(({ role, tool_calls }) => (tool_calls ? 'c' : role[0]));
      expect(roles.join('')).toMatch(/^(s?(u?(a|ct))+)?$/);
    }),
  );
});

describe('difficulty', () => {
  const share = fc.double({ min: 0, max: 1, noNaN: true });

  test('lies from 0 to 1, and never falls as a task takes more', () => {
    const signals = fc.record({ steps: fc.nat(), repairs: fc.nat(), lines: fc.nat(), passRate: share });
    fc.assert(
      fc.property(signals, signals, (one, other) => {
        const more = { ...one, steps: one.steps + 1, passRate: one.passRate / 2 };
        const all = [...normalise(new Map(Object.entries({ one, more, other }))).values()];
        const [less, greater] = all.map((each) => difficultyOf(each, EQUAL_WEIGHTS));
        expect([0, less, greater, 1].toSorted((a, b) => a - b)).toEqual([0, less, greater, 1]);
      }),
    );
  });

  test('fitting finds the signal that decided the comparisons', () => {
    const even = fc.noBias(fc.nat(100)).map((n) => n / 100);
    const point = fc.record({ steps: even, repairs: even, lines: even, passRate: even });
    const pairs = fc.sample(fc.tuple(point, point), 200).map((pair) => {
      const [easier, harder] = pair.toSorted((a, b) => a.repairs - b.repairs);
      return { easier, harder };
    });
    expect(fitWeights(pairs).repairs).toBeGreaterThan(0.7);
  });
});
