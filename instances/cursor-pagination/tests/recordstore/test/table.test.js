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

test('pages through the rows in the order of their ids', () => {
  const table = tableOf(30, 1, 20);
  const first = table.list({ limit: 2 });
  assert.deepEqual(first.rows, [{ id: 1 }, { id: 20 }]);
  assert.equal(typeof first.nextCursor, 'string');
  assert.deepEqual(table.list({ after: first.nextCursor, limit: 2 }).rows, [{ id: 30 }]);
});

test('a cursor outlives the row that it points at', () => {
  const table = tableOf(1, 2, 3);
  const { nextCursor } = table.list({ limit: 2 });
  table.remove(2);
  assert.deepEqual(table.list({ after: nextCursor }).rows, [{ id: 3 }]);
});

test('a last page that is exactly full has no cursor', () => {
  assert.equal(tableOf(1, 2).list({ limit: 2 }).nextCursor, null);
});

test('refuses a cursor that it did not make', () => {
  assert.throws(() => tableOf(1).list({ after: '???' }), new RangeError('invalid cursor'));
});

test('refuses an offset', () => {
  assert.throws(() => tableOf(1).list({ offset: 0 }), new TypeError('offset is no longer supported'));
});
