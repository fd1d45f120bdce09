const assert = require('node:assert/strict');
const { test } = require('node:test');
const { parseDuration } = require('../src/index.js');

test('adds up hours and minutes', () => {
  assert.equal(parseDuration('1h30m'), 5400);
});

test('adds up weeks and days', () => {
  assert.equal(parseDuration('1w2d'), 9 * 24 * 3600);
});
