import path from 'node:path';
import { expect, test } from 'vitest';
import { openClone, openClones, repoOfUrl } from '../../src/git/clones.ts';
import { commit, folder, git } from '../support/files.ts';

function clone(remotes = {}) {
  const dir = folder();
  commit(dir, { 'lib/a': 'a' });
  for (const [name, url] of Object.entries(remotes)) git(dir, ['remote', 'add', name, url]);
  return dir;
}

test.each([
  ['https://github.com/acme/wire.js.git', 'acme/wire.js'],
  ['git@github.com:acme/wire.git', 'acme/wire'],
  ['ssh://git@git.example.invalid:22/acme/wire/', 'acme/wire'],
  ['/srv/acme/wire', undefined],
  ['file:///srv/acme/wire', undefined],
])('the remote %s names %s', (url, repo) => {
  expect(repoOfUrl(url)).toBe(repo);
});

test("a fork's clone is named by its upstream, without credentials", async () => {
  const dir = clone({ origin: 'git@example.invalid:me/wire', upstream: 'https://me:secret@example.invalid/acme/wire' });
  expect(await openClone(dir)).toMatchObject({ repo: 'acme/wire', url: 'https://example.invalid/acme/wire' });
});

test('a bare clone can be given a name', async () => {
  const bare = folder();
  git(bare, ['clone', '--bare', clone(), '.']);
  expect(await openClone(`acme/wire=${bare}`)).toEqual({ repo: 'acme/wire', dir: bare, gitDir: bare, url: undefined });
});

test('what is not a named clone is refused with the reason', async () => {
  const dir = clone();
  await expect(openClone(dir)).rejects.toThrow(`Give it as OWNER/REPO=${dir}`);
  await expect(openClone(path.join(dir, 'lib'))).rejects.toThrow('is not a git repository');
  await expect(openClone(`a/b=${dir}/gone`)).rejects.toThrow('no such folder');
  await expect(openClones([`a/b=${dir}`, `A/B=${clone()}`])).rejects.toThrow('are both A/B');
});
