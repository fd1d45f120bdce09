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

test('prints why an order was cancelled', () => {
  const order = { id: 7, quantity: 2, item: 'kettle', status: 'cancelled', cancelReason: 'ordered twice' };
  assert.equal(formatOrder(order), '#7 2 x kettle: cancelled (ordered twice)');
});

test('cancels an order in the service', async () => {
  const { id } = await client.place('kettle', 2);
  assert.equal(await run(`cancel ${id} ordered twice`), `#${id} 2 x kettle: cancelled (ordered twice)`);
  assert.equal((await client.get(id)).status, 'cancelled');
});

test('points to a return when the order has shipped', async () => {
  const { id } = await client.place('kettle', 2);
  await client.ship(id);
  assert.equal(await run(`cancel ${id} too slow`), `#${id} has shipped: start a return instead`);
});

test('passes on the refusal of a missing reason', async () => {
  const { id } = await client.place('kettle', 2);
  await assert.rejects(run(`cancel ${id}`), /a reason is required/);
});
