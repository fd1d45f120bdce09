import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { emptyBank, openBank, readBank } from '../../src/audit/judge/bank.ts';
import { retrieve } from '../../src/audit/judge/retrieve.ts';
import { MOST_LESSONS, MOST_RETIRED, Upkeep } from '../../src/audit/judge/upkeep.ts';
import { lockstep } from '../support/command.ts';
import { folder, writeFiles } from '../support/files.ts';
import { startProvider } from '../support/provider.ts';
import { jsonLines, material, row } from './material.ts';

const LESSON = { when: 'a task asks for better performance', lesson: 'With no figure to reach, it is a fault.' };
const lesson = (id, more = {}) => ({ id, property: 'clarity', ...LESSON, helped: 0, misled: 0, sources: [], ...more });

/** It passes every task, unless it is shown the lesson. */
function scriptedJudge({ text }) {
  if (text.includes('Distil lessons')) return JSON.stringify({ lessons: text.includes(LESSON.lesson) ? [] : [LESSON] });
  if (text.includes('Reflect on the miss')) return JSON.stringify({ reflection: 'It gave no figure.' });
  const experiences = text.match(/(?<=\[)clarity-\w+/g) ?? [];
  return JSON.stringify({ label: experiences.length > 0 ? 'fault' : 'ok', reason: 'Scripted.', experiences });
}

it('learns a lesson, retrieves it for another instance but never its own, and retires it when it misleads', async () => {
  const provider = await startProvider(scriptedJudge);
  onTestFinished(provider.close);
  const vague = (id) => ({ ...row(id, 'Improve the performance of tidy.'), clarity: 'fault' });
  const exact = (id) => ({ ...row(id, 'Performance: tidy must take under 1 ms.'), clarity: 'ok' });
  const unrelated = { ...row('other-1', 'Add tidy.'), clarity: 'ok' };
  const cwd = folder({
    'first.jsonl': jsonLines([vague('slow-1')]),
    'scored.jsonl': jsonLines([vague('slow-1'), vague('slow-2'), unrelated]),
    'later.jsonl': jsonLines([vague('slow-1'), vague('slow-2'), ...['fast-1', 'fast-2', 'fast-3'].map(exact)]),
  });
  const audit = async (...args) =>
    (await lockstep(['audit', ...args, '--model', 'openai/judge', '--json'], { cwd, env: provider.env })).json;

  const first = await audit('learn', 'first.jsonl', '--holdout', '0');
  expect(first).toMatchObject({
    misses: 1,
    events: [{ action: 'added' }],
    bank: { lessons: [{ ...LESSON, sources: ['slow-1'] }] },
  });

  const { results, predictions } = await audit('score', 'scored.jsonl', '--holdout', '1');
  const withBank = Object.fromEntries(
    predictions.filter(({ method }) => method === 'bank').map(({ id, label }) => [id, label]),
  );
  expect(withBank).toEqual({ 'slow-1': 'ok', 'slow-2': 'fault', 'other-1': 'ok' });
  expect(results).toMatchObject([
    { method: 'checks', f1: 0 },
    { method: 'rubric', precision: null, recall: 0 },
    { method: 'bank', precision: 1, recall: 0.5, f1: 2 / 3, falsePositiveRate: 0 },
  ]);

  const later = await audit('learn', 'later.jsonl', '--holdout', '0');
  expect(later).toMatchObject({ known: 1, misses: 3, events: [{ action: 'retired', id: first.events[0].id }] });
  expect((await readBank(path.join(cwd, 'audit-bank.yaml'))).lessons).toMatchObject([{ helped: 1, misled: 3 }]);
  const [after] = (await audit('scored.jsonl', '--only', 'clarity')).instances.slice(1);
  expect(after.clarity.judge).toMatchObject({ label: 'ok', experiences: [] });
});

describe('the bank’s file', () => {
  const TEXT =
    '# Ours.\nformat: 1\nlessons:\n  # Keep this one.\n  - id: mine\n    property: clarity\n    when: always\n    lesson: Look twice.\n';
  const fileOf = (text) => path.join(folder({ 'bank.yaml': text }), 'bank.yaml');

  it.each([
    '',
    'format: 1\nlessons: [',
    'format: 2\nlessons: []',
    TEXT.replace('when', 'wehn'),
    TEXT + TEXT.split('one.\n')[1],
  ])('is refused when damaged: %j', async (text) => {
    await expect(openBank(fileOf(text))).rejects.toThrow(/bank\.yaml/);
  });

  it('is left as it is by learn when damaged', async () => {
    const file = fileOf('lessons: [');
    expect((await lockstep(['audit', 'learn', 'labels.csv', '--bank', file])).stderr).toContain('bank.yaml');
    expect(readFileSync(file, 'utf8')).toBe('lessons: [');
  });

  it('keeps a person’s comments, and their edits made while learning', async () => {
    const file = fileOf(TEXT);
    const { bank, save } = await openBank(file);
    const grown = { ...bank, revision: 1, lessons: [{ ...bank.lessons[0], helped: 2 }, lesson('new')] };
    await save(grown);
    expect(await readBank(file)).toEqual(grown);
    expect(readFileSync(file, 'utf8')).toMatch(/# Ours\..*# Keep this one\./s);
    writeFiles(path.dirname(file), { 'bank.yaml': TEXT });
    await expect(save(grown)).rejects.toThrow('was changed');
  });
});

describe('upkeep', () => {
  it('merges a duplicate, but not its opposite', () => {
    const upkeep = new Upkeep([lesson('a', { sources: ['x'] })]);
    upkeep.propose('clarity', { ...LESSON, when: 'The task asks for better performance.', replaces: [] }, ['y']);
    upkeep.propose('clarity', { ...LESSON, lesson: 'With no figure to reach, it is not a fault.', replaces: [] }, [
      'z',
    ]);
    expect(upkeep.lessons.map(({ sources }) => sources)).toEqual([['x', 'y'], ['z']]);
  });

  it('revises and merges on the model’s word, keeping every source and count', () => {
    const upkeep = new Upkeep([lesson('a', { sources: ['x'], helped: 1 }), lesson('b', { sources: ['y'], misled: 1 })]);
    upkeep.propose('clarity', { when: 'speed', lesson: 'Look for a figure.', replaces: ['a', 'b', 'unknown'] }, ['z']);
    expect(upkeep.lessons).toMatchObject([{ id: 'a', when: 'speed', helped: 1, misled: 1, sources: ['x', 'z', 'y'] }]);
  });

  it('stays bounded, and keeps what has helped', () => {
    const words = fc.stringMatching(/^[a-z]{8}$/);
    fc.assert(
      fc.property(fc.array(words, { minLength: 70, maxLength: 90 }), (texts) => {
        const upkeep = new Upkeep([lesson('proven', { helped: 5 })]);
        for (const text of texts) upkeep.propose('clarity', { when: text, lesson: text, replaces: [] }, []);
        upkeep.prune('clarity');
        expect(upkeep.active('clarity')).toHaveLength(MOST_LESSONS);
        expect(upkeep.lessons.length).toBeLessThanOrEqual(MOST_LESSONS + MOST_RETIRED);
        expect(upkeep.active('clarity')[0].id).toBe('proven');
      }),
      { numRuns: 3 },
    );
  });
});

it('retrieves the stronger of relevant lessons first, and none from the instance’s own group', () => {
  const lessons = [
    lesson('weak', { misled: 1 }),
    lesson('strong', { helped: 2 }),
    lesson('sibling', { sources: ['family'] }),
    lesson('elsewhere', { when: 'dates', lesson: 'Mind zones.' }),
    lesson('other-property', { property: 'coverage' }),
  ];
  const item = { material: material({ task: 'Fix slowPerformance.' }), property: 'clarity', checked: { findings: [] } };
  expect(retrieve({ ...emptyBank(), lessons }, item, ['example', 'family']).map(({ id }) => id)).toEqual([
    'strong',
    'weak',
  ]);
});
