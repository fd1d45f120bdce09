import { groupBy } from '../../common/collections.ts';
import { type Clone, cloneOf } from '../../git/clones.ts';
import type { Candidate, CandidateRepo } from '../../instance/candidate.ts';
import { InfrastructureError, InputError, LockstepError } from '../../instance/errors.ts';
import { candidateId } from '../../mine/candidates.ts';
import { loadDiscussion } from '../../mine/github/discussion.ts';
import { type GitHubHost, hostOf } from '../../mine/github/host.ts';
import { isContradicted, type Merged, rangeOf, settleBases } from '../../mine/github/landing.ts';
import { GitHubSession } from '../../mine/github/session.ts';
import { issueKey } from '../../mine/references.ts';

const PULL_URL = /^(https?:\/\/[^/]+)\/([\w.-]+\/[\w.-]+)\/pull\/([1-9]\d{0,8})(?:[/?#].*|\.diff|\.patch)?$/;

export interface PullRequestOptions {
  clones: readonly Clone[];
  cacheDir: string;
  /** The API to ask, if not that of the URLs' own host. */
  host?: string;
  env?: NodeJS.ProcessEnv;
  onWarning?(message: string): void;
  signal?: AbortSignal;
}

/** The one change that these pull requests make. What was said in them is left in the cache, for the task. */
export async function candidateFromPullRequests(
  urls: readonly string[],
  options: PullRequestOptions,
): Promise<Candidate> {
  const addresses = urls.map((url) => {
    const [, origin, repo, number] = PULL_URL.exec(url) ?? [];
    if (!origin || !repo) throw new InputError(`${url} is not the URL of a pull request`);
    return { url, origin, key: issueKey(repo, Number(number)) };
  });
  const hosts = addresses.map(({ origin }) => hostOf(options.host ?? origin, options.env));
  if (!hosts[0] || hosts.some(({ name }) => name !== hosts[0]?.name))
    throw new InputError('the pull requests must be on one host');
  const session = sessionFor(hosts[0], options);
  await session.load(addresses.map(({ key }) => [key, Date.now()]));
  const [unreadable] = session.client.unreadable;
  if (unreadable) throw new InfrastructureError(`${hosts[0].name} could not give ${unreadable}. Try again later.`);

  const byPull = new Map(addresses.map(({ url, key }) => [session.canonical(key), mergedAt(session, url, key)]));
  const merged = [...byPull.values()].sort(
    (a, b) => Date.parse(a.pull.mergedAt ?? '') - Date.parse(b.pull.mergedAt ?? ''),
  );
  await settleBases(session.client, merged);
  const repos: CandidateRepo[] = [];
  for (const [{ name }, pulls] of groupBy(merged, ({ repository }) => repository)) {
    const url = session.urlOf(name);
    repos.push({
      repo: name,
      pr: pulls[0]?.pull.number ?? null,
      ...(await spanOf(pulls, options.clones)),
      ...(url && { url }),
    });
  }
  await session.saveDiscussions(merged);
  return { format: 1, id: candidateId(repos), repos };
}

/**
 * Fetches what was said in a candidate's pull requests, if it is not in the cache and there is a token. Unless a host
 * is named, only github.com is asked, and not about a repository that has a clone. A task can do without, so a failure is a warning.
 */
export async function fetchDiscussions(candidate: Candidate, options: PullRequestOptions): Promise<void> {
  const host = hostOf(options.host, options.env);
  const keys: string[] = [];
  for (const { repo, pr, head, url } of candidate.repos) {
    const isThere =
      options.host !== undefined ||
      !(cloneOf(options.clones, repo) || (url && !url.startsWith(`https://${host.name}/`)));
    if (host.token && pr && isThere && !(await loadDiscussion(options.cacheDir, repo, head)))
      keys.push(issueKey(repo, pr));
  }
  if (keys.length === 0) return;
  try {
    const session = sessionFor(host, options);
    await session.load(keys.map((key) => [key, 0]));
    await session.saveDiscussions(keys.flatMap((key) => session.findMerged(key) ?? []));
  } catch (error) {
    if (!(error instanceof LockstepError)) throw error;
    options.onWarning?.(`The task of ${candidate.id} is written from git alone: ${error.message}`);
  }
}

function sessionFor(host: GitHubHost, { cacheDir, signal, onWarning }: PullRequestOptions): GitHubSession {
  return new GitHubSession(host, { cacheDir, signal, warn: (message) => onWarning?.(message) });
}

function mergedAt(session: GitHubSession, url: string, key: string): Merged {
  const merged = session.findMerged(key);
  if (merged) return merged;
  const kind = session.find(key)?.item.__typename;
  if (!kind) throw new InputError(`${url} does not exist, or the token may not read it`);
  throw new InputError(`${url} ${kind === 'Issue' ? 'is an issue, not a pull request' : 'has not been merged'}`);
}

/** Several pull requests of one repository, oldest first, are one range. */
async function spanOf(pulls: readonly Merged[], clones: readonly Clone[]): Promise<{ base: string; head: string }> {
  const span = { base: '', head: '' };
  for (const merged of pulls) {
    const { repository, pull } = merged;
    const name = `${repository.name}#${pull.number}`;
    const range = rangeOf(merged);
    const clone = cloneOf(clones, repository.name);
    if (!range) throw new InputError(`${name}: the commit that it landed as is gone`);
    if (pull.baseRefName !== pulls[0]?.pull.baseRefName) {
      throw new InputError(
        `${name} and #${pulls[0]?.pull.number} landed on different branches, so they are not one range`,
      );
    }
    if (clone && (await isContradicted(clone.gitDir, merged))) {
      throw new InputError(
        `${name}: ${range.base}..${range.head} does not change the files that it lists. Give its range in a candidate.`,
      );
    }
    Object.assign(span, { base: span.base || range.base, head: range.head });
  }
  return span;
}
