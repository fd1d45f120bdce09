const assert = require('node:assert');
const test = require('node:test');
const { welcome } = require('../welcome.cjs');

// This passes only when both repositories have changed, which is what makes the instance joint.
test('welcomes a user in their language', () => {
  assert.equal(welcome({ name: 'Ada', language: 'fr' }), 'Bonjour, Ada!');
});
