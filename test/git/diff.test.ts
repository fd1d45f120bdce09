import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { changedLineCount, hunksOf, pathsIn, readDiff, writeDiff } from '../../src/git/diff.ts';
import { commit, folder, git } from '../support/files.ts';

const BEFORE = {
  'src/q.sql': '-- a/x\n++ b\n',
  'b/old name': 'long enough to be a rename\n',
  'é "x"': '1\n',
  'src/gone': 'x',
  'a/two words.bin': '\0a',
};
const AFTER = {
  'src/q.sql': '++ b/x\n',
  'b/old name': null,
  'src/new name': 'long enough to be a rename\n',
  'é "x"': '2\n',
  'src/gone': null,
  'a/two words.bin': '\0b',
  'b/empty': '',
  'src/added': 'new\n',
};
const dir = folder();
const base = commit(dir, BEFORE);
commit(dir, AFTER);
const diffWith = (settings, flags) => git(dir, [...settings, 'diff', '--binary', ...flags, base]);
const usual = diffWith([], []);

it('says what happens to each file', () => {
  expect(readDiff(usual).map(({ change, oldPath, path }) => [change, oldPath, path])).toEqual([
    ['modified', 'a/two words.bin', 'a/two words.bin'],
    ['added', 'b/empty', 'b/empty'],
    ['added', 'src/added', 'src/added'],
    ['deleted', 'src/gone', 'src/gone'],
    ['modified', 'b/old name', 'src/new name'],
    ['modified', 'src/q.sql', 'src/q.sql'],
    ['modified', 'é "x"', 'é "x"'],
  ]);
  expect(changedLineCount(usual)).toBe(7);
  expect(hunksOf(readDiff(usual)[5])).toMatchObject([{ lines: ['--- a/x', '-++ b', '+++ b/x'] }]);
});

it.for([
  [[], []],
  [[], ['--no-prefix']],
  [['-c', 'diff.mnemonicPrefix=true'], []],
  [['-c', 'diff.mnemonicPrefix=true'], ['--cached']],
  [['-c', 'core.quotePath=false'], ['--no-prefix']],
  [[], ['--src-prefix=before/', '--dst-prefix=after/']],
])('writes what git gives with %j %j as the usual diff', ([settings, flags]) => {
  expect(String(writeDiff(readDiff(diffWith(settings, flags))))).toBe(usual);
});

it('reads a comparison of two folders', () => {
  const cwd = folder({ 'old/src/f': '1\n', 'old/gone': 'x\n', 'new/src/f': '2\n', 'new/src/g': 'y\n' });
  for (const [program, ...args] of [
    ['diff', '-ruN'],
    ['git', 'diff', '--no-index'],
  ]) {
    const files = readDiff(spawnSync(program, [...args, 'old', 'new'], { cwd }).stdout);
    expect(files.map(({ change, path }) => `${change} ${path}`)).toEqual([
      'deleted gone',
      'modified src/f',
      'added src/g',
    ]);
  }
});

it('tells a stub from binary data', () => {
  const stubs = (patch) => readDiff(patch).flatMap(({ isStub, path }) => (isStub ? path : []));
  expect(stubs(git(dir, ['diff', '--no-prefix', base]))).toEqual(['a/two words.bin']);
  expect(stubs(usual)).toEqual([]);
});

it('keeps bytes that are not UTF-8', () => {
  const patch = Buffer.from('--- a/f\n+++ b/f\n@@ -1 +1 @@\n-caf\xe9\n+th\xe9\n', 'latin1');
  expect(writeDiff(readDiff(patch))).toEqual(patch);
});

it('reads back any name that it writes', () => {
  const [file] = readDiff('diff --git a/f b/f\nold mode 100644\nnew mode 100755\n');
  const name = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '"', '\\', 'é', '\n', '\t'), minLength: 1 });
  fc.assert(
    fc.property(fc.array(name, { minLength: 1, maxLength: 3 }), (names) => {
      const path = names.join('/');
      expect(pathsIn(writeDiff([{ ...file, path, oldPath: path }]))).toEqual([path]);
    }),
    { seed: 1 },
  );
});
