import { stat } from 'node:fs/promises';
import path from 'node:path';
import { roleOf } from '../analysis/file-roles.ts';
import { type Revision, readRevisions } from '../build/snapshot.ts';
import { licenceAt } from '../build/task/licence.ts';
import { EMPTY_TREE } from '../git/changes.ts';
import { checkOut } from '../git/checkout.ts';
import { remotesOf, repoOfUrl } from '../git/clones.ts';
import { git, tryGit } from '../git/git.ts';
import { gitDirOf, localPathOf, type MirrorOptions, mirrorWith, withoutCredentials } from '../git/mirror.ts';
import { InputError } from '../instance/errors.ts';
import { languageFor } from '../languages/index.ts';
import { unlessMissing } from '../store/files.ts';
import { ignoreRules } from '../workspace/ignored.ts';

/** The repository that a task is derived from. */
export interface Source {
  /** Fit for a folder and an id. */
  name: string;
  /** What git can clone. For a plain folder it is a checkout in the cache, which no stored instance may name. */
  url: string;
  /** Where it is published, if that is known. */
  remote?: string | undefined;
  isPlainFolder: boolean;
  gitDir: string;
  head: Revision;
  /** The same repository with no files. */
  empty: Revision;
  date: Date;
}

export const BENCHMARK = /(^|[/.])bench(mark)?\.\w+$/;
/** Build output, and scripts at the root that only its authors run. */
const NOT_LIBRARY = /^(dist|build|demo|sample)\/|^(tasks|example|demo)\.\w+$/;

/** `given` is a clone, a plain folder, a URL or OWNER/REPO, with `#REVISION` after it for another commit than HEAD. */
export async function readSource(given: string, options: MirrorOptions): Promise<Source> {
  const isFolder = async (place: string): Promise<boolean> =>
    (await unlessMissing(stat(place)))?.isDirectory() ?? false;
  const [place = '', revision] = (await isFolder(given)) ? [given] : given.split(/#(?=[^#]+$)/);
  const local = localPathOf(place);
  if (local !== undefined && (await isFolder(local))) {
    const dir = path.resolve(local);
    const gitDir = await gitDirOf(dir);
    if (!gitDir && revision) throw new InputError(`${place} is not a git repository, so it has no ${revision}`);
    if (!gitDir) return fromFolder(dir, options);
    const remote = (await remotesOf(gitDir)).find(repoOfUrl);
    return { ...(await fromGit(dir, gitDir, revision ?? 'HEAD')), remote: remote && withoutCredentials(remote) };
  }
  if (local !== undefined && !/^\w[\w-]*\/[\w.-]+$/.test(place)) throw new InputError(`${place}: no such folder`);
  const url = local === undefined ? place : `https://github.com/${place}`;
  const gitDir = await mirrorWith(url, [], options);
  const remote = withoutCredentials(url);
  return { ...(await fromGit(remote, gitDir, revision ?? (await defaultBranch(gitDir)))), remote };
}

/** A mirror has the remote's branches, but not its HEAD. */
async function defaultBranch(gitDir: string): Promise<string> {
  const format = ['for-each-ref', '--sort=-committerdate', '--format=%(refname)', 'refs/heads'];
  const branches = (await git(gitDir, format)).split('\n');
  return branches.find((branch) => /^refs\/heads\/(main|master)$/.test(branch)) ?? branches[0] ?? 'HEAD';
}

async function fromGit(url: string, gitDir: string, revision: string): Promise<Source> {
  const found = await tryGit(gitDir, ['rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`]);
  if (found.exitCode !== 0) throw new InputError(`${url} has no commit ${revision}`);
  const commit = found.stdout.toString().trim();
  const [empty, head] = await readRevisions(gitDir, EMPTY_TREE, commit);
  const date = new Date(1000 * Number(await git(gitDir, ['log', '-1', '--format=%ct', commit])));
  return { name: nameOf(url, head), url, isPlainFolder: false, gitDir, head, empty, date };
}

async function fromFolder(dir: string, options: MirrorOptions): Promise<Source> {
  const { store, commit, dir: url } = await checkOut({ path: dir, access: 'readonly' }, dir, options);
  const [empty, all] = await readRevisions(store, EMPTY_TREE, commit);
  const isIgnored = await ignoreRules(store, all.tree);
  const head = only(all, (file) => !isIgnored(file));
  // The day, so that deriving again finds the environment in the cache.
  const date = new Date(new Date().toISOString().slice(0, 10));
  return { name: nameOf(dir, head), url, isPlainFolder: true, gitDir: store, head, empty, date };
}

function nameOf(place: string, { packages }: Revision): string {
  const name = packages.find(({ dir }) => dir === '')?.name || path.basename(place).replace(/\.git$/, '');
  return name.replace(/[^\w.-]+/g, '-').replace(/^[.-]+/, '') || 'library';
}

/** A revision with some of its files. */
function only(revision: Revision, keeps: (file: string) => boolean): Revision {
  const files = revision.files.filter(keeps);
  return {
    ...revision,
    files,
    tree: new Map([...revision.tree].filter(([file]) => keeps(file))),
    text: (file) => (keeps(file) ? revision.text(file) : undefined),
    packages: revision.packages.filter(({ dir }) => dir === '' || files.some((file) => file.startsWith(`${dir}/`))),
  };
}

/** The library's own code in known languages: no tests, samples, tooling or build output. */
export function codeFiles(files: readonly string[]): string[] {
  return files.filter(
    (file) =>
      languageFor(file) &&
      ['source', 'declaration', 'data'].includes(roleOf(file)) &&
      !(BENCHMARK.test(file) || NOT_LIBRARY.test(file)),
  );
}

export function countLines(head: Revision, files: readonly string[]): number {
  return files.reduce((sum, file) => sum + (head.text(file)?.match(/\n|.$/g)?.length ?? 0), 0);
}

export async function provenanceOf(source: Source): Promise<Record<string, string | null>> {
  const { url, remote, gitDir, head, date, isPlainFolder } = source;
  const license = await licenceAt(gitDir, head.commit);
  return isPlainFolder ? { license } : { url: remote ?? url, commit: head.commit, date: date.toISOString(), license };
}
