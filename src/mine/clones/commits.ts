import { git, tryGit } from '../../git/git.ts';
import { eachRecord } from './read-git.ts';

const RELEASE_BRANCH =
  /^(main|master|trunk|develop|next|stable|(release[/-]|v)?\d+(\.(\d+|x))*(-(stable|maintenance))?)$/;

export interface Commit {
  id: string;
  parents: Commit[];
  /** Above that of each ancestor. */
  order: number;
  authorName: string;
  authorEmail: string;
  authoredAt: number;
  committedAt: number;
  subject: string;
  body: string;
}

export interface CommitGraph {
  commits: Map<string, Commit>;
  /** Where changes land: the default branch first, then release branches and tags. */
  tips: Commit[];
  tags: Map<string, Commit>;
  /** The last commit of each pull request, where the clone has `refs/pull`. */
  pullHeads: Map<number, Commit>;
}

export async function readCommitGraph(gitDir: string, signal?: AbortSignal): Promise<CommitGraph> {
  const refs = await readRefs(gitDir);
  const matching = (pattern: RegExp): [string, string][] =>
    [...refs].flatMap(
      ([ref, id]) =>
        pattern
          .exec(ref)
          ?.slice(1, 2)
          .map((name): [string, string] => [name, id]) ?? [],
    );
  const head = (await tryGit(gitDir, ['rev-parse', '--verify', '--quiet', 'HEAD^{commit}'])).stdout.toString().trim();
  const tags = matching(/^refs\/tags\/(.+)$/);
  const pulls = matching(/^refs\/(?:remotes\/[^/]+\/)?(?:pull|pr)\/(\d+)(?:\/head)?$/);
  const branches = matching(/^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/);
  const tips = [
    ...matching(/^refs\/remotes\/(upstream)\/HEAD$/),
    ...matching(/^refs\/remotes\/(origin)\/HEAD$/),
    ['HEAD', head],
    ...branches.filter(([name]) => RELEASE_BRANCH.test(name)).reverse(),
    ...tags,
  ].flatMap(([, id]) => id || []);
  // A bare clone's HEAD may name a branch that it does not have.
  if (tips.length === 0) tips.push(...branches.map(([, id]) => id));

  const commits = await readCommits(gitDir, [...tips, ...pulls.map(([, id]) => id)], signal);
  const resolved = <K>(pairs: [string, string][], keyOf: (name: string) => K): Map<K, Commit> =>
    new Map(
      pairs.flatMap(([name, id]) => [commits.get(id) ?? []].flat().map((commit) => [keyOf(name), commit] as const)),
    );
  return {
    commits,
    tips: tips.flatMap((id) => commits.get(id) ?? []),
    tags: resolved(tags, String),
    pullHeads: resolved(pulls, Number),
  };
}

async function readRefs(gitDir: string): Promise<Map<string, string>> {
  const format = '%(refname) %(objecttype) %(objectname) %(*objecttype) %(*objectname)';
  const lines = await git(gitDir, ['for-each-ref', '--sort=version:refname', `--format=${format}`]);
  return new Map([...lines.matchAll(/^(\S+) .*?commit (\w+)/gm)].map(([, ref = '', id = '']) => [ref, id]));
}

async function readCommits(gitDir: string, tips: string[], signal?: AbortSignal): Promise<Map<string, Commit>> {
  const commits = new Map<string, Commit>();
  if (tips.length === 0) return commits;
  const format = '--format=%H%n%P%n%an%n%ae%n%at%n%ct%n%B';
  const args = ['log', '--stdin', '--date-order', '--reverse', '--no-show-signature', '--encoding=UTF-8', '-z', format];
  await eachRecord(gitDir, args, { input: `${tips.join('\n')}\n`, separator: '\0', signal }, (record) => {
    const [id = '', parents = '', authorName = '', authorEmail = '', authored, committed, subject = ''] = record.split(
      '\n',
      7,
    );
    commits.set(id, {
      id,
      parents: parents.split(' ').flatMap((parent) => commits.get(parent) ?? []),
      order: commits.size,
      authorName,
      authorEmail,
      authoredAt: Number(authored),
      committedAt: Number(committed),
      subject: subject.trim(),
      body: record.replace(/^([^\n]*\n?){7}/, '').trim(),
    });
  });
  return commits;
}

/** As `git rev-list from..to`, newest first, but no more than `limit`. It costs only as much as the two differ. */
export function commitsBetween(from: Commit | undefined, to: Commit, limit: number): Commit[] {
  const excluded = new Map<Commit, boolean>([[to, false]]);
  if (from) excluded.set(from, true);
  const frontier = [...excluded.keys()];
  const found: Commit[] = [];
  while (found.length < limit && frontier.some((commit) => !excluded.get(commit))) {
    const newest = frontier.sort((a, b) => a.order - b.order).pop() as Commit;
    const isExcluded = excluded.get(newest) === true;
    if (!isExcluded) found.push(newest);
    for (const parent of newest.parents) {
      if (!excluded.has(parent)) frontier.push(parent);
      excluded.set(parent, isExcluded || excluded.get(parent) === true);
    }
  }
  return found;
}

export function isAncestor(ancestor: Commit, of: Commit): boolean {
  return ancestor.order <= of.order && commitsBetween(of, ancestor, 1).length === 0;
}
