const assert = require('node:assert');
const test = require('node:test');
const { greet } = require('../greet.cjs');

test('greets in English by default', () => assert.equal(greet('Ada'), 'Hello, Ada'));
test('greets in French', () => assert.equal(greet('Ada', 'fr'), 'Bonjour, Ada'));
