const assert = require('node:assert/strict');
const { test } = require('node:test');
const { slugify } = require('../src/index.js');

test('joins plain letters and digits with hyphens', () => {
  assert.equal(slugify('  Top 10: Cafés!'), 'top-10-caf-s');
});
