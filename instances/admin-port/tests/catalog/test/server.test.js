import assert from 'node:assert/strict';
import { test } from 'node:test';
import { start } from '../src/server.js';

async function started(t, env) {
  const servers = await start({ PORT: '0', ...env });
  t.after(() => Object.values(servers).map((server) => server?.close()));
  return servers;
}

const get = (server, path) => fetch(`http://127.0.0.1:${server.address().port}${path}`);

test('lists the products', async (t) => {
  const { site } = await started(t);
  assert.equal((await (await get(site, '/products')).json()).length, 2);
});

test('has no admin port unless one is set', async (t) => {
  assert.equal((await started(t)).admin, undefined);
});

test('keeps the metrics off the public port', async (t) => {
  for (const env of [{}, { ADMIN_PORT: '0' }]) {
    assert.equal((await get((await started(t, env)).site, '/metrics')).status, 404);
  }
});

test('serves the metrics, and nothing else, on the admin port', async (t) => {
  const { site, admin } = await started(t, { ADMIN_PORT: '0' });
  await get(site, '/products');
  assert.equal((await get(admin, '/products')).status, 404);
  assert.equal(await (await get(admin, '/metrics')).text(), 'catalog_requests_total 1\n');
});
