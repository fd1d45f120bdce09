const assert = require('node:assert/strict');
const { test } = require('node:test');
const { permalink } = require('../src/permalink.js');

test('an address has the year and the title', () => {
  assert.equal(permalink({ date: '2024-03-09', title: 'Hello, world' }), '/2024/hello-world');
});
