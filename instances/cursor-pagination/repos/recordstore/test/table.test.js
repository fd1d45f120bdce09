import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Table } from '../src/table.js';

const tableOf = (...ids) => new Table(ids.map((id) => ({ id })));

test('refuses a second row with the same id', () => {
  assert.throws(() => tableOf(1, 1), /duplicate id 1/);
});

test('says whether a row was there to remove', () => {
  const table = tableOf(1, 2);
  assert.deepEqual([table.remove(2), table.remove(2), table.size], [true, false, 1]);
});
