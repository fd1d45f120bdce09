import { MAX_CITERS } from '../citations.ts';
import { repoOfTarget } from '../references.ts';
import { type ClientOptions, GitHubClient } from './client.ts';
import { saveDiscussion } from './discussion.ts';
import { lookUp } from './harvest.ts';
import { type GitHubHost, PUBLIC_HOST } from './host.ts';
import type { Item } from './items.ts';
import type { Merged } from './landing.ts';
import { Repositories, type RepositoriesOptions, type Repository } from './repositories.ts';
import { discussionOf, mentionsOf, referencesOf } from './threads.ts';

const MAX_ISSUES = 4;

export interface SessionOptions extends ClientOptions, RepositoriesOptions {}

/** One run's view of a GitHub host: its issues and pull requests by `owner/repo#12`, through the cache. */
export class GitHubSession {
  readonly client: GitHubClient;
  readonly repositories: Repositories;
  private readonly cacheDir: string;

  constructor(host: GitHubHost, options: SessionOptions) {
    this.client = new GitHubClient(host, options);
    this.repositories = new Repositories(this.client, options);
    this.cacheDir = options.cacheDir;
  }

  /** Makes these known to `find`. Each key comes with the time, in milliseconds, before which a cached answer is too old. */
  async load(keys: Iterable<readonly [key: string, notBefore: number]>): Promise<void> {
    const numbered = [...keys].filter(([key]) => key.includes('#'));
    await this.repositories.resolve(numbered.map(([key]) => repoOfTarget(key)));
    const wanted = numbered.flatMap(([key, notBefore]) => {
      const repository = this.repositories.get(repoOfTarget(key));
      return repository ? [{ repository, number: numberOf(key), notBefore }] : [];
    });
    await lookUp(this.client, wanted);
  }

  find(key: string): { repository: Repository; item: Item } | undefined {
    const repository = this.repositories.get(repoOfTarget(key));
    const item = repository?.journal.items.get(numberOf(key));
    return repository && item && { repository, item };
  }

  findMerged(key: string): Merged | undefined {
    const { repository, item } = this.find(key) ?? {};
    return repository && item?.__typename === 'PullRequest' && item.mergedAt ? { repository, pull: item } : undefined;
  }

  /** The key under its repository's name of today. */
  canonical(key: string): string {
    const repo = repoOfTarget(key);
    return (this.repositories.get(repo)?.name.toLowerCase() ?? repo) + key.slice(repo.length);
  }

  /** Where to clone a repository, unless that is on github.com. */
  urlOf(repo: string): string | undefined {
    const url = this.repositories.get(repo)?.url;
    return url?.startsWith(`https://${PUBLIC_HOST}/`) ? undefined : url;
  }

  /** Leaves for `build` what was said in these pull requests, and in the issues that they answer. */
  async saveDiscussions(merged: readonly Merged[]): Promise<void> {
    const cited = merged.map(({ repository, pull }) =>
      referencesOf(pull, repository.name, this.client.host)
        .sort((a, b) => Number(b.relation === 'closes') - Number(a.relation === 'closes'))
        .slice(0, MAX_CITERS),
    );
    await this.load(cited.flat().map(({ target }) => [target, 0]));
    for (const [index, { repository, pull }] of merged.entries()) {
      const issues = (cited[index] ?? []).flatMap(({ target, relation }) => {
        const item = this.find(target)?.item;
        if (item?.__typename !== 'Issue') return [];
        const isAboutIt =
          mentionsOf(item).length <= MAX_CITERS && Date.parse(item.createdAt) <= Date.parse(pull.mergedAt ?? '');
        return relation === 'closes' || isAboutIt ? [item] : [];
      });
      const discussion = discussionOf(pull, issues.slice(0, MAX_ISSUES));
      if (pull.mergeCommit) await saveDiscussion(this.cacheDir, repository.name, pull.mergeCommit.oid, discussion);
    }
  }
}

function numberOf(key: string): number {
  return Number(/#(\d+)$/.exec(key)?.[1]);
}
