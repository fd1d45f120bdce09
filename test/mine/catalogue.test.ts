import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { promoted } from '../../scripts/catalogue/promotion.ts';
import { withSharing } from '../../scripts/catalogue/rows.ts';
import { readSet } from '../../src/api/sets.ts';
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

test('every row was verified at three repeats, and records its targets', () => {
  expect(entries.filter(({ repeat, targets }) => repeat < 3 || !targets)).toEqual([]);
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

test('a row takes a task only with a blind trial against which nothing was found', () => {
  const manifest = { metadata: { authored: {} }, waive: { 's::b': 'It is private.' } };
  const tests = { 's::a': { role: 'target' }, 's::b': { role: 'waived' } };
  const verification = { verdict: 'joint', repeat: 3, join: 'failed', tests };
  const solvable = { basis: 'solved', findings: [], trials: [{ resolved: true }, { resolved: false }] };
  expect(promoted(entries[0], manifest, verification, solvable)).toMatchObject({
    solvable: 'solved',
    blind: { attempts: 2, resolved: 1 },
    waive: manifest.waive,
    targets: { count: 1 },
  });
  const alone = { ...solvable, findings: [{ text: 'It was resolved in lib alone.' }] };
  expect(promoted(entries[0], manifest, verification, alone)).toBe('It was resolved in lib alone.');
  expect(promoted(entries[0], manifest, verification, { ...solvable, trials: [] })).toMatch(/no audited blind trial/);
  expect(promoted(entries[0], manifest, { ...verification, repeat: 1 }, solvable)).toMatch(/three repeats/);
  expect(promoted(entries[0], { metadata: {} }, verification, solvable)).toMatch(/not authored/);
});

test("the README's first commands name rows of core", async () => {
  const named = readFileSync('README.md', 'utf8').match(/(?<=lockstep:core --id ')[^']+/g);
  const { entries: core } = await readSet('lockstep:core', FILE);
  expect(core.map(({ id }) => id)).toEqual(expect.arrayContaining(named));
});
