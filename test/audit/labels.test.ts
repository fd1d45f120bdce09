import path from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { loadExamples, split } from '../../src/audit/labels.ts';
import { metricsOf } from '../../src/audit/score.ts';
import { folder } from '../support/files.ts';
import { jsonLines, row } from './material.ts';

async function load(text) {
  const dir = folder({ labels: text, 'rows.jsonl': jsonLines([row('a', 'A'), row('b', 'B')]) });
  const { examples, missing } = await loadExamples(path.join(dir, 'labels'), [path.join(dir, 'rows.jsonl')]);
  return { labels: examples.map(({ subject, labels }) => [subject.id, labels.clarity, labels.coverage]), missing };
}

const CSV =
  'instance_id,underspecified,underspecified_notes,false_negative\na,1.0,"One,\n""two""",2.0\nb,3.0,,0.0\ngone,0.0,,0.0\n';

it.each([
  ['as published', CSV],
  [
    'from a spreadsheet',
    `\uFEFFLabels\r\n\r\nInstance ID;Underspecified;False negative;\r\na;1,0;2,0;\r\n;;;\r\nb ; 3;0;\r\ngone;0;0;`,
  ],
  ['in UTF-16 with tabs', Buffer.from(`\uFEFF${CSV.replaceAll(',', '\t')}`, 'utf16le')],
  ['with a row for each labeller', `${CSV}a,0,,0\nb,1,,1\n`],
  ['in our own columns', 'instance_id,clarity,coverage\na,ok,Fault\nb,fault,OK\ngone,ok,\n'],
  [
    'as JSON Lines',
    jsonLines([
      { instance_id: 'a', clarity: 'ok', false_negative: 2 },
      { instance_id: 'b', clarity: 'fault', coverage: 'ok' },
      { instance_id: 'gone', clarity: 'ok' },
    ]),
  ],
])('reads labels %s', async (_, text) => {
  expect(await load(text)).toEqual({
    labels: [
      ['a', 'ok', 'fault'],
      ['b', 'fault', 'ok'],
    ],
    missing: ['gone'],
  });
});

it.each([
  ['instance_id,underspecified\na,0\nb,4\n', /labels:3: underspecified: must be 0, 1, 2 or 3/],
  ['instance_id,clarity\na,1\n', /labels:2: clarity: must be "ok" or "fault"/],
  ['instance_id,underspecified\na,1,0\n', /labels:2: .*more cells/],
  ['instance_id,difficulty\na,1\n', /holds no label/],
  ['id,clarity\na,ok\n', /no header/],
  ['instance_id,clarity\na,"ok\n', /not valid CSV/],
  ['instance_id,clarity\nz,ok\n', /none of its instances was found/],
])('refuses %j', async (text, message) => {
  await expect(load(text)).rejects.toThrow(message);
});

it('splits by group, whatever the order, and leaves neither side empty', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.string(), { minLength: 2 }), (groups) => {
      const examples = [...groups, ...groups].map((group) => ({ group }));
      const { training, heldOut } = split(examples, 0.3);
      expect(split(examples.toReversed(), 0.3)).toEqual({ training, heldOut });
      expect(training.length + heldOut.length).toBe(examples.length);
      expect(Math.min(training.length, heldOut.length)).toBeGreaterThan(0);
      expect(heldOut.filter(({ group }) => training.some((other) => other.group === group))).toEqual([]);
    }),
  );
});

it('takes a fault as the positive class, and leaves the unjudged out of every rate', () => {
  const counts = { 'fault fault': 6, 'ok fault': 2, 'fault ok': 4, 'ok ok': 8, 'fault unjudged': 5 };
  const predictions = Object.entries(counts).flatMap(([pair, count]) =>
    Array(count).fill({ expected: pair.split(' ')[0], label: pair.split(' ')[1] }),
  );
  expect(metricsOf(predictions)).toMatchObject({
    precision: 0.75,
    recall: 0.6,
    f1: 2 / 3,
    falsePositiveRate: 0.2,
    unjudged: 5,
  });
});
