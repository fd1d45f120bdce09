import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withSharing } from '../../scripts/catalogue/rows.ts';
import { candidateSchema } from '../../src/instance/candidate.ts';
import { nameSchema } from '../../src/instance/manifest.ts';
import { catalogueEntrySchema } from '../../src/mine/formats.ts';
import { readRecords } from '../../src/store/records.ts';

const FILE = 'mining/catalogue.jsonl';
const entries = (await readRecords(FILE, catalogueEntrySchema, 'id')).map(({ value }) => value);

test('the catalogue can be read as candidates, each of another downstream change', async () => {
  const candidates = (await readRecords(FILE, candidateSchema, 'id')).map(({ value }) => value);
  expect(new Set(candidates.map(({ id }) => nameSchema.parse(id))).size).toBe(entries.length);
  expect(new Set(candidates.map(({ repos }) => repos.at(-1).head)).size).toBe(entries.length);
  expect(candidates.filter(({ repos }) => repos.length < 2 || repos.some(({ url }) => url))).toEqual([]);
});

test('every task belongs to a row that says how it did blind', () => {
  const tasks = readdirSync('mining/tasks').sort();
  expect(entries.flatMap(({ id, solvable, blind }) => (solvable && blind ? `${id}.md` : [])).sort()).toEqual(tasks);
});

test('rows that share a change say so', () => {
  expect(entries).toEqual(withSharing(entries));
  const row = (id, ...heads) => ({ id, repos: heads.map((head) => ({ head })) });
  const rows = withSharing([row('a', 'up', 'one'), row('b', 'up', 'two'), row('c', 'other', 'three')]);
  expect(rows.map(({ sharesWith }) => sharesWith)).toEqual([['b'], ['a'], undefined]);
});
