import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, it } from 'vitest';
import { applyPatch } from '../../src/git/changes.ts';
import { checkOut } from '../../src/git/checkout.ts';
import { commit, diff, folder, git } from '../support/files.ts';

const objectsOf = (dir) =>
  git(dir, ['cat-file', '--batch-all-objects', '--batch-check=%(objectname)']).trim().split('\n').sort();

function history() {
  const url = folder();
  commit(url, { 'a.txt': 'one\r\n', '.gitattributes': '*.js eol=crlf\n', 'b.js': 'x\n' });
  git(url, ['tag', '-a', 'v1', '-m', 'the next release fixes it']);
  const pinned = commit(url, { 'c.txt': 'two\n' });
  // Dated before the pinned commit: only ancestry tells that it is later.
  const later = commit(url, { 'c.txt': 'the answer\n' }, 'fix', { GIT_COMMITTER_DATE: '2001-01-01T00:00:00Z' });
  git(url, ['tag', 'v2']);
  return { url, pinned, later };
}

it('holds the pinned commit, its ancestors and their tags, and not one object more', async () => {
  const { url, pinned } = history();
  const { dir, store } = await checkOut({ url, commit: pinned }, '/', { cacheDir: folder() });
  await applyPatch({ store, tree: pinned }, Buffer.from(diff({ 'c.txt': 'two\n' }, { 'c.txt': 'the answer\n' })));
  const reachable = git(url, ['rev-list', '--objects', '--no-object-names', pinned]).trim().split('\n').sort();
  expect(objectsOf(dir)).toEqual(reachable);
  expect(git(dir, ['tag']) + git(dir, ['remote']) + git(dir, ['status', '--short']) + git(dir, ['fsck'])).toBe('v1\n');
  expect(existsSync(`${dir}/.git/logs`)).toBe(false);
  expect(readFileSync(`${dir}/a.txt`, 'utf8') + readFileSync(`${dir}/b.js`, 'utf8')).toBe('one\r\nx\n');
});

it('works from a shallow clone, and gives a plain folder the same commit every time', async () => {
  const { url, later } = history();
  const shallow = folder();
  git(shallow, ['clone', '-q', '--depth=1', `file://${url}`, '.']);
  const { dir } = await checkOut({ url: shallow, commit: later }, '/', { cacheDir: folder() });
  expect(git(dir, ['log', '--format=%s'])).toBe('fix\n');
  const plain = () => checkOut({ path: 'r' }, folder({ 'r/a': 'x' }), { cacheDir: folder() });
  expect((await plain()).commit).toBe((await plain()).commit);
  const empty = await checkOut({ empty: true }, '/', { cacheDir: folder() });
  expect(git(empty.dir, ['log', '--stat', '--format=%s']) + git(empty.dir, ['fsck'])).toBe('Starting point\n');
});

it('says which files a filtered clone lacks, and takes them from a whole one later', async () => {
  const { url, pinned } = history();
  const [filtered, cacheDir] = [folder(), folder()];
  cpSync(url, filtered, { recursive: true });
  rmSync(
    `${filtered}/.git/objects/${git(url, ['rev-parse', `${pinned}:c.txt`])
      .trim()
      .replace(/^../, '$&/')}`,
  );
  expect((await checkOut({ url: filtered, commit: pinned }, '/', { cacheDir })).absent).toEqual(['c.txt']);
  expect(await checkOut({ url, commit: pinned }, '/', { cacheDir })).toMatchObject({ absent: [], commit: pinned });
});

it('mirrors a remote once, and finds a commit that only a pull request holds', async () => {
  const { url: origin, pinned, later } = history();
  const unmerged = commit(origin, { d: 'd' });
  git(origin, ['update-ref', 'refs/pull/1/head', unmerged]);
  git(origin, ['reset', '-q', '--hard', later]);
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    const daemon = spawn('git', ['daemon', '--inetd', '--export-all', '--log-destination=none']);
    socket.on('error', () => {}).pipe(daemon.stdin.on('error', () => {}));
    daemon.stdout.pipe(socket);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const [url, cacheDir] = [`git://127.0.0.1:${server.address().port}${origin}`, folder()];
  const get = (id) => checkOut({ url, commit: id }, '/', { cacheDir });
  try {
    await get(pinned);
    await get(later);
    expect(connections).toBe(1);
    expect((await get(unmerged)).commit).toBe(unmerged);
    await expect(get('f'.repeat(40))).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringContaining('has no commit'),
    });
  } finally {
    server.close();
  }
});
