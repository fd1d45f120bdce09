import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { beforeEach, test } from 'node:test';
import { redis } from '../src/redis.js';
import { authorize, findSession } from '../src/sessions.js';

const accounts = (...words) => execFileSync('python3', ['-m', 'accounts', ...words], { encoding: 'utf8' }).trim();

beforeEach(() => redis('FLUSHDB'));

test('an unknown token is not signed in', async () => {
  assert.equal(await authorize('unknown', 'admin'), 401);
});

test('finds the session of a user who has signed in', async () => {
  const token = accounts('login', 'u1', 'admin', 'sales');
  assert.deepEqual(await findSession(token), { user: 'u1', roles: ['admin', 'sales'] });
  assert.deepEqual([await authorize(token, 'sales'), await authorize(token, 'sale')], [200, 403]);
});

test('a session in the old layout no longer counts', async () => {
  await redis('SET', 'session:abc', '{"user": "u1", "roles": ["admin"]}');
  assert.equal(await findSession('abc'), null);
});

test('users stay signed in through the migration', async () => {
  await redis('SET', 'session:abc', '{"user": "u1", "roles": ["admin"]}');
  await redis('SET', 'session:def', '{"user": "u2", "roles": []}');
  accounts('migrate');
  assert.deepEqual(await findSession('abc'), { user: 'u1', roles: ['admin'] });
  assert.deepEqual(await findSession('def'), { user: 'u2', roles: [] });
});
