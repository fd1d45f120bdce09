import type { Change } from '../change.ts';
import { countKinds } from '../file-kinds.ts';
import { issueKey, type Reference, referencesIn, strongestOf } from '../references.ts';
import { isBot, isRevert } from '../screen.ts';
import type { Discussion, Thread } from './discussion.ts';
import type { GitHubHost } from './host.ts';
import type { Address, Author, Issue, Item, Pull, Remark } from './items.ts';
import type { Merged } from './landing.ts';

export function isByBot({ author }: { author?: Author }): boolean {
  return author?.__typename === 'Bot' || isBot(author?.login ?? '');
}

function keyOfAddress({ repository, number }: Address): string {
  return issueKey(repository.nameWithOwner, number);
}

function reviewsOf(item: Item): Remark[] {
  return item.__typename === 'Issue' ? [] : item.reviews.nodes.flatMap((review) => [review, ...review.comments.nodes]);
}

/** What an issue or a pull request links to, in its description, its commits and what people said under it. */
export function referencesOf(item: Item, repo: string, host: GitHubHost): Reference[] {
  const remarks = [...item.comments.nodes, ...reviewsOf(item)].filter((remark) => !isByBot(remark));
  const isPull = item.__typename === 'PullRequest';
  const commits = isPull ? item.commits.nodes.map(({ commit }) => commit.message) : [];
  const texts = [item.title, item.body, ...commits, ...remarks.map(({ body }) => body)];
  const closed = isPull ? item.closingIssuesReferences.nodes : [];
  return strongestOf([
    ...texts.flatMap((text) => referencesIn(text, repo, host.isLoopback ? undefined : host.name)),
    ...closed.map((issue): Reference => ({ target: keyOfAddress(issue), relation: 'closes' })),
  ]);
}

export interface Mention {
  key: string;
  isPull: boolean;
  isRevert: boolean;
}

/** The issues and merged pull requests in which people mentioned this one. */
export function mentionsOf(item: Item): Mention[] {
  return item.timelineItems.nodes.flatMap(({ source, actor }) => {
    const isPull = source?.__typename === 'PullRequest';
    if (!source || isByBot(source) || isByBot({ author: actor }) || (isPull && !source.mergedAt)) return [];
    return [
      {
        key: keyOfAddress(source),
        isPull,
        isRevert: isPull && isRevert(source.title) && source.title.includes(item.title),
      },
    ];
  });
}

/** Its `base` is left empty until the range has been verified. */
export function changeOf({ repository, pull }: Merged, references: Reference[]): Change {
  const login = pull.author?.login.toLowerCase();
  return {
    repo: repository.name,
    pr: pull.number,
    base: '',
    head: pull.mergeCommit?.oid ?? '',
    landedAt: Date.parse(pull.mergedAt ?? '') / 1000,
    title: pull.title,
    text: pull.body,
    branch: pull.headRefName,
    // Every deleted account is called ghost.
    authors: login && login !== 'ghost' ? [login] : [],
    byBot: isByBot(pull),
    reverted: isRevert(pull.title) || mentionsOf(pull).some((mention) => mention.isRevert),
    files: countKinds(pull.files.nodes.map(({ path }) => path)),
    references,
  };
}

export function discussionOf(pull: Pull, issues: readonly Issue[]): Discussion {
  // What was said afterwards may describe the fix.
  const said = (remarks: readonly Remark[]): string[] =>
    remarks
      .filter(
        (remark) =>
          !isByBot(remark) && remark.body.trim() && Date.parse(remark.createdAt) <= Date.parse(pull.mergedAt ?? ''),
      )
      .map(({ body }) => body);
  const threadOf = (item: Item): Thread => {
    const { title, body, createdAt, comments } = item;
    return { name: keyOfAddress(item), title, body, createdAt, comments: said(comments.nodes) };
  };
  const speakers = [pull, ...issues].flatMap((item) => [item, ...item.comments.nodes, ...reviewsOf(item)]);
  return {
    format: 1,
    pull: threadOf(pull),
    issues: issues.map(threadOf),
    reviews: said(reviewsOf(pull)),
    labels: [pull, ...issues].flatMap(({ labels }) => labels.nodes.map(({ name }) => name)),
    people: [...new Set(speakers.flatMap(({ author }) => author?.login ?? []))],
  };
}
