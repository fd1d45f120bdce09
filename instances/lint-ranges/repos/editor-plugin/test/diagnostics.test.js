import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as diagnostics from '../src/diagnostics.js';

const lint = (text) => diagnostics.lint(process.env.LINTER, text);

test('says when the linter is not installed', () => {
  assert.throws(() => diagnostics.lint('./no-such-program', ''), /wordsift is not installed/);
});

test('a clean document has no diagnostics', () => {
  assert.deepEqual(lint('All is well.'), []);
});
