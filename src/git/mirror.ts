import { stat } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { SimpleGit } from 'simple-git';
import { InfrastructureError, InputError, messageOf } from '../instance/errors.ts';
import { forgetSize } from '../store/cache/sizes.ts';
import { cachedFolder } from '../store/cache.ts';
import { exists, keyOf, unlessMissing } from '../store/files.ts';
import { withLock } from '../store/lock.ts';
import { git, hasCommit } from './git.ts';

const SILENCE_LIMIT_MS = 10 * 60 * 1000;
const PASSED_TO_GIT = /^(GIT_(SSH.*|SSL_.*|ASKPASS|CONFIG_.*|PROXY_.*|ALLOW_PROTOCOL)|SSH_ASKPASS)$/;

export interface MirrorOptions {
  cacheDir: string;
  signal?: AbortSignal;
}

/** The folder that a URL names, if it names one on this machine. */
export function localPathOf(url: string): string | undefined {
  if (url.startsWith('file://')) return fileURLToPath(url);
  return /^[^/]+:/.test(url) ? undefined : url;
}

export function withoutCredentials(text: string): string {
  return text.replace(/(\w+:\/\/)[^/@\s]+@/g, '$1');
}

/** The git folder of a clone, bare or not. A folder that merely lies inside a repository has none. */
export async function gitDirOf(clone: string): Promise<string | undefined> {
  if (await exists(path.join(clone, '.git'))) return git(clone, ['rev-parse', '--absolute-git-dir']);
  const isBare = (await exists(path.join(clone, 'HEAD'))) && (await exists(path.join(clone, 'objects')));
  return isBare ? path.resolve(clone) : undefined;
}

/**
 * A git folder that holds these commits of `url`. A clone on this machine is read in place, and never written to.
 * Anything else is mirrored in the cache, and fetched again only for a commit that the mirror lacks.
 */
export async function mirrorWith(url: string, commits: readonly string[], options: MirrorOptions): Promise<string> {
  const local = localPathOf(url);
  const isBundle = local !== undefined && (await unlessMissing(stat(local)))?.isFile();
  const dir = local === undefined || isBundle ? await fetchMirror(url, commits, options) : await gitDirOf(local);
  if (!dir) throw new InputError(`${url} is not a git repository`);
  const [unknown] = await missingFrom(dir, commits);
  if (unknown) throw new InputError(`${withoutCredentials(url)} has no commit ${unknown}`);
  return dir;
}

async function missingFrom(dir: string, commits: readonly string[]): Promise<string[]> {
  const present = await Promise.all(commits.map((commit) => hasCommit(dir, commit)));
  return commits.filter((_, index) => !present[index]);
}

async function fetchMirror(url: string, commits: readonly string[], options: MirrorOptions): Promise<string> {
  const entry = `mirrors/${keyOf(withoutCredentials(url))}`;
  const dir = await cachedFolder(options.cacheDir, entry, async (empty) => {
    await git(empty, ['init', '--bare', '--quiet', '--template=']);
  });
  if (commits.length > 0 && (await missingFrom(dir, commits)).length === 0) return dir;
  await withLock(dir, { wait: true }, async () => {
    const remote = await remoteGit(dir, options.signal);
    const fetch = (...refs: string[]): Promise<string> => remote.raw(['fetch', '--progress', '--', url, ...refs]);
    await fetch('+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*').catch((error: unknown) => {
      options.signal?.throwIfAborted();
      const message = withoutCredentials(`could not fetch ${url}: ${withoutProgress(messageOf(error))}`);
      throw new InfrastructureError(message, { lasting: /repository .*not found/i.test(message) });
    });
    // A commit on no branch: ask for it by id, then among the pull requests. The caller reports what is still missing.
    for (const commit of await missingFrom(dir, commits)) {
      await fetch(`${commit}:refs/pinned/${commit}`)
        .catch(() => fetch('+refs/pull/*/head:refs/pull/*/head'))
        .catch(() => options.signal?.throwIfAborted());
    }
  }).finally(() => forgetSize(options.cacheDir, entry));
  return dir;
}

/** A fetch reports its progress so that silence can be timed, and that would bury its error. */
export function withoutProgress(said: string): string {
  const lines = said.split(/[\r\n]+/).filter((line) => !/ (objects|deltas): +\d/.test(line));
  return lines.join('\n').trim();
}

/** Unlike our plumbing, this honours the user's git configuration: it holds their credentials and proxies. */
async function remoteGit(dir: string, signal: AbortSignal | undefined): Promise<SimpleGit> {
  const { simpleGit } = await import('simple-git');
  return simpleGit({
    baseDir: dir,
    abort: signal,
    timeout: { block: SILENCE_LIMIT_MS },
    allowEnvironment: Object.keys(process.env).filter((name) => PASSED_TO_GIT.test(name)),
    // By default a failure that prints nothing counts as success.
    errors: (error, { exitCode }) => error ?? (exitCode ? Buffer.from(`git exited with ${exitCode}`) : undefined),
  });
}
