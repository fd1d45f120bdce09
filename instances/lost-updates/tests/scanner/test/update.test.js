import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { connect } from '../src/http.js';
import { update } from '../src/update.js';

const send = connect(process.env.INVENTORY_URL);

/** Stands in for a service that refuses every write with this status. */
function refusing(status) {
  const methods = [];
  async function refuse(method) {
    methods.push(method);
    if (method === 'GET') return { status: 200, headers: { etag: '"1"' }, body: { count: 1 } };
    return { status, headers: {}, body: { error: 'refused' } };
  }
  return { refuse, methods };
}

test('throws a refusal without trying again', async () => {
  const { refuse, methods } = refusing(400);
  await assert.rejects(update(refuse, 'cup', () => -1), /answered 400: refused/);
  assert.deepEqual(methods, ['GET', 'PUT']);
});

test('changes a count in the service', async () => {
  const sku = randomUUID();
  await update(send, sku, () => 10);
  assert.equal(await update(send, sku, (count) => count - 3), 7);
});

test('gives up after three conflicts', async () => {
  const { refuse, methods } = refusing(412);
  await assert.rejects(update(refuse, 'cup', () => 2), { message: 'gave up on cup after 3 attempts' });
  assert.deepEqual(methods, ['GET', 'PUT', 'GET', 'PUT', 'GET', 'PUT']);
});

test('the service tags a count with its version', async () => {
  const path = `/stock/${randomUUID()}`;
  await send('PUT', path, { body: { count: 5 } });
  assert.equal((await send('GET', path)).headers.etag, '"1"');
});

test('loses no update when another scanner gets in between', async () => {
  const sku = randomUUID();
  await update(send, sku, () => 10);
  const count = await update(send, sku, async (before) => {
    if (before === 10) await update(send, sku, (seen) => seen - 3);
    return before - 1;
  });
  assert.equal(count, 6);
});
