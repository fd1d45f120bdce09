import assert from 'node:assert/strict';
import { test } from 'node:test';
import { metricsUrl, productsUrl, requestsServed } from '../src/monitor.js';

const host = process.env.LOCKSTEP_HOST_CATALOG;

test('the monitor asks the admin port', () => {
  assert.equal(metricsUrl('catalog'), 'http://catalog:8431/metrics');
});

test('the deployed catalog lists its products', async () => {
  assert.equal((await fetch(productsUrl(host))).status, 200);
});

test('the deployed catalog has its metrics on port 8431', async () => {
  assert.match(await (await fetch(`http://${host}:8431/metrics`)).text(), /^catalog_requests_total \d+$/m);
});

test('the monitor sees a request to the deployed catalog', async () => {
  const before = await requestsServed(host);
  await fetch(productsUrl(host));
  assert.equal(await requestsServed(host), before + 1);
});
