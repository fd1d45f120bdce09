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
