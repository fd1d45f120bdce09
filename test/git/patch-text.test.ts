import { expect, it } from 'vitest';
import { writeDiff } from '../../src/git/diff.ts';
import { restorePatch, splitByRepo } from '../../src/git/patch-text.ts';
import { commit, diff, folder, git } from '../support/files.ts';

const prefixed = (repo, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${repo}/${name}`, text]));
const split = (text, repos) => {
  const { patches, outside } = splitByRepo(Buffer.from(text), repos);
  return {
    ...Object.fromEntries([...patches].map(([repo, patch]) => [repo, String(patch)])),
    outside: String(writeDiff(outside)),
  };
};

it('gives back the patch that was saved, in each way that people save one', () => {
  const patch = diff({ f: 'é\n\n' }, { f: 'è\n\n' });
  const windows = patch.replaceAll('\n', '\r\n');
  const forms = [patch, `\uFEFF${patch}`, windows, patch.slice(0, -1)].map((text) => Buffer.from(text));
  for (const saved of [...forms, Buffer.from(`\uFEFF${windows}`, 'utf16le')])
    expect(String(restorePatch(saved))).toBe(patch);
});

it('keeps the CRLF of a patched file', () => {
  const patch = diff({ f: 'a\r\n' }, { f: 'b\r\n' });
  expect(String(restorePatch(Buffer.from(patch)))).toBe(patch);
  expect(String(restorePatch(Buffer.from(patch.replaceAll('\n', '\r\n'))))).toBe(patch);
});

it.for(['lib', 'a', 'b', 'x.js'])('splits one diff into what git gives inside the repository %s', (repo) => {
  const before = {
    'q.sql': '-- a/app/x\n++ b\n',
    [`${repo}/old`]: 'long enough to be a rename\n',
    'é x': '1\n',
    gone: 'x',
    bin: '\0a',
  };
  const after = {
    'q.sql': '++ b/app/x\n',
    [`${repo}/old`]: null,
    moved: 'long enough to be a rename\n',
    'é x': '2\n',
    gone: null,
    bin: '\0b',
    empty: '',
  };
  const other = [{ f: '1\n' }, { f: '2\n' }];
  const whole = diff(
    { ...prefixed(repo, before), ...prefixed('app', other[0]) },
    { ...prefixed(repo, after), ...prefixed('app', other[1]) },
  );
  expect(split(whole, ['app', repo])).toEqual({ [repo]: diff(before, after), app: diff(...other), outside: '' });

  const dir = folder();
  const range = [commit(dir, before), commit(dir, after)];
  const byPrefix = git(dir, ['diff', '--binary', `--src-prefix=a/${repo}/`, `--dst-prefix=b/${repo}/`, ...range]);
  expect(split(byPrefix, ['app', repo])).toEqual({ [repo]: diff(before, after), outside: '' });
});

it('splits plain unified diffs, and keeps apart what lies in no repository', () => {
  const part = (from, to) => `--- ${from}\n+++ ${to}\n@@ -1 +1 @@\n-1\n+2\n`;
  expect(
    split(part('old/lib/f', 'new/lib/f') + part('app/f', 'app/f') + part('a/notes', 'b/notes'), ['lib', 'app']),
  ).toEqual({
    lib: part('a/f', 'b/f'),
    app: part('a/f', 'b/f'),
    outside: part('a/notes', 'b/notes'),
  });
});

it("takes off a terminal's colours", () => {
  const dir = folder();
  const range = [commit(dir, { f: 'a\nb\n' }), commit(dir, { f: 'a\nc \n' })];
  const coloured = git(dir, ['diff', '--color=always', ...range]);
  expect(String(restorePatch(Buffer.from(coloured)))).toBe(git(dir, ['diff', ...range]));
});

it.for([
  ['lib.orig/f', 'lib/f'],
  ['/workspace/lib/f', '/workspace/lib/f'],
  ['./lib/f', './lib/f'],
  ['lib/f.orig', 'lib/f'],
])('finds the repository in a diff from %s to %s', ([from, to]) => {
  const hunk = '@@ -1 +1 @@\n-1\n+2\n';
  expect(split(`--- ${from}\n+++ ${to}\n${hunk}`, ['lib']).lib).toBe(`--- a/f\n+++ b/f\n${hunk}`);
});
