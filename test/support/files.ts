import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { inject } from 'vitest';

/** Writes `{ path: content }` under `dir`. Null removes the file. */
export function writeFiles(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(dir, name);
    mkdirSync(path.dirname(file), { recursive: true });
    if (content === null) rmSync(file);
    else writeFileSync(file, content);
  }
  return dir;
}

/** A new folder, removed when the test run ends. */
export function folder(files = {}) {
  return writeFiles(mkdtempSync(path.join(inject('temporaryRoot'), 'case-')), files);
}

export function git(dir, args, env = {}) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  return execFileSync('git', ['-C', dir, ...identity, ...args], {
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...env },
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

/** Commits the files, making the repository if need be, and gives the commit's id. */
export function commit(dir, files, message = 'change', env = {}) {
  writeFiles(dir, files);
  git(dir, ['init', '--quiet', '--initial-branch=main']);
  git(dir, ['add', '--all', '--force']);
  git(dir, ['commit', '--quiet', '--allow-empty', '--message', message], env);
  return git(dir, ['rev-parse', 'HEAD']).trim();
}

/** The git diff that lays `after` over `before`. */
export function diff(before, after) {
  const dir = folder();
  return git(dir, ['diff', '--binary', commit(dir, before), commit(dir, after)]);
}
