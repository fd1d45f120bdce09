const assert = require('node:assert/strict');
const { test } = require('node:test');
const logkit = require('../src/index.js');

function capture(options) {
  const records = [];
  return { records, log: logkit.createLogger({ write: (line) => records.push(JSON.parse(line)), ...options }) };
}

test('a child adds its fields to every record', () => {
  const { records, log } = capture();
  log.child({ requestId: 'r1' }).info('started', { attempt: 2 });
  assert.deepEqual(records, [{ level: 'info', message: 'started', requestId: 'r1', attempt: 2 }]);
});

test('a child keeps the level of its parent', () => {
  const { records, log } = capture({ level: 'error' });
  log.child({}).info('started');
  assert.deepEqual(records, []);
});

test('masks a nested field and leaves the object of the caller alone', () => {
  const { records, log } = capture({ redact: { 'user.password': logkit.hide } });
  const user = { name: 'u1', password: 'example' };
  log.info('signed in', { user });
  assert.deepEqual(records[0].user, { name: 'u1', password: '[redacted]' });
  assert.equal(user.password, 'example');
});

test('ignores a path that the record does not have', () => {
  const { records, log } = capture({ redact: { 'user.password': logkit.hide, token: logkit.keepLast(2) } });
  log.info('signed out', { user: null });
  assert.deepEqual(records, [{ level: 'info', message: 'signed out', user: null }]);
});

test('a child redacts its bound fields', () => {
  const { records, log } = capture({ redact: { token: logkit.hide } });
  log.child({ token: 'example' }).info('started');
  assert.equal(records[0].token, '[redacted]');
});

test('keepLast shows the end of a value, but never all of it', () => {
  assert.deepEqual(['123456', '1234', 12345].map((value) => logkit.keepLast(4)(value)), ['**3456', '****', '*2345']);
});
