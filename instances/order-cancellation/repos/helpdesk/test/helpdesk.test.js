import assert from 'node:assert/strict';
import { test } from 'node:test';
import { OrdersClient } from '../src/client.js';
import { runCommand } from '../src/commands.js';
import { formatOrder } from '../src/format.js';

const client = new OrdersClient(process.env.ORDERS_URL);
const run = (line) => runCommand(client, line.split(' '));

test('prints an order on one line', () => {
  assert.equal(formatOrder({ id: 7, quantity: 2, item: 'kettle', status: 'placed' }), '#7 2 x kettle: placed');
});

test('names a command that it does not know', async () => {
  await assert.rejects(run('refund 7'), /unknown command: refund/);
});

test('ships an order', async () => {
  const { id } = await client.place('kettle', 2);
  assert.equal(await run(`ship ${id}`), `#${id} 2 x kettle: shipped`);
});
