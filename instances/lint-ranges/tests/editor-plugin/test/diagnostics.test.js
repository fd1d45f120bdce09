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

test('turns characters into the positions of the editor', () => {
  const finding = { line: 3, column: 3, length: 4, message: 'note' };
  assert.deepEqual(diagnostics.toDiagnostic(finding, '🙂 very good'), { line: 2, start: 3, end: 7, message: 'note' });
});

test('underlines the words that the linter finds', () => {
  assert.deepEqual(lint('Fine.\n🙂 Obviously, très très bon'), [
    { line: 1, start: 3, end: 12, message: '"obviously" adds nothing' },
    { line: 1, start: 19, end: 23, message: '"très" is repeated' },
  ]);
});
