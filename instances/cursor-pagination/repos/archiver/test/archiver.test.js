import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Table } from 'recordstore';
import { archive, countByStatus, isDue } from '../src/archive.js';
import { parseOptions } from '../src/options.js';

const before = '2024-01-01';
const closed = (id) => ({ id, status: 'closed', closedOn: '2023-06-30' });
const open = (id) => ({ id, status: 'open' });

function archivedIds(table, options) {
  const ids = [];
  archive(table, (ticket) => ids.push(ticket.id), { before, ...options });
  return ids;
}

test('a ticket closed on the day itself is not due', () => {
  assert.equal(isDue({ status: 'closed', closedOn: before }, before), false);
});

test('the day must be given', () => {
  assert.throws(() => parseOptions([]), /--before needs a day/);
});

test('leaves open tickets in the table', () => {
  const table = new Table([closed(1), open(2)]);
  assert.deepEqual(archivedIds(table, { pageSize: 10 }), [1]);
  assert.equal(table.size, 1);
});

test('counts tickets across pages', () => {
  assert.deepEqual(countByStatus(new Table([closed(1), open(2), open(3)]), 2), { closed: 1, open: 2 });
});
