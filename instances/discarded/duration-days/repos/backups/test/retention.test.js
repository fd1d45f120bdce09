const assert = require('node:assert/strict');
const { test } = require('node:test');
const { expired } = require('../src/retention.js');

const DAY = 86400;
const snapshots = [1, 20, 39].map((day) => ({ name: `day-${day}`, takenAt: day * DAY }));

test('keeps thirty days by default', () => {
  assert.deepEqual(expired(snapshots, 40 * DAY), ['day-1']);
});
