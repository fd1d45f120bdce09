import fc from 'fast-check';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { withLock } from '../../src/store/lock.ts';
import { readRecords } from '../../src/store/records.ts';
import { folder } from '../support/files.ts';

it('reads the same records from JSON Lines, an array and a keyed object, however they were saved', async () => {
  const schema = z.object({ id: z.string(), text: z.string() });
  const record = fc.record({ id: fc.stringMatching(/^k[a-z]+$/), text: fc.string({ unit: 'grapheme' }) });
  const check = async (records) => {
    const lines = records.map((each) => JSON.stringify(each));
    const keyed = Object.fromEntries(records.map(({ id, text }) => [id, { text }]));
    const forms = [
      lines.join('\n'),
      `\uFEFF\r\n${lines.join('\r\n\r\n')}\r\n`,
      Buffer.from(`\uFEFF${lines.join('\r\n')}`, 'utf16le'),
      JSON.stringify(records, null, 2),
      `[\n${lines.join(',\n')}\n]`,
      JSON.stringify(keyed, null, 2),
      JSON.stringify(keyed),
    ];
    for (const saved of forms) {
      const read = await readRecords(`${folder({ f: saved })}/f`, schema, 'id');
      expect(read.map(({ value }) => value)).toEqual(records);
    }
  };
  await fc.assert(fc.asyncProperty(fc.uniqueArray(record, { minLength: 1, selector: ({ id }) => id }), check), {
    numRuns: 25,
  });
});

it.for([
  ['a missing comma', '{"id": "b"} {"id": "c"}', 4],
  ["Python's None", '{"id": None}', 4],
  ['a last comma', '{"id": "b"},', 5],
])('names the line of %s in an array', async ([, record, line]) => {
  const text = `[\n{"id": "a", "text": "long enough"},\n\n${record}\n]\n`;
  await expect(readRecords(`${folder({ f: text })}/f`, z.unknown(), 'id')).rejects.toThrow(`/f:${line}: `);
});

it('lets one holder at a time have a folder', async () => {
  const dir = folder();
  let [inside, most] = [0, 0];
  const hold = async () => {
    most = Math.max(most, ++inside);
    await expect(withLock(dir, { wait: false }, hold)).rejects.toThrow(/in use/);
    inside--;
  };
  await Promise.all([1, 2, 3].map(() => withLock(dir, { wait: true }, hold)));
  expect(most).toBe(1);
});
