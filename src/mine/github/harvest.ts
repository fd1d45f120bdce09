import { z } from 'zod';
import { groupBy } from '../../common/collections.ts';
import { DAY } from '../change.ts';
import { issueKey } from '../references.ts';
import { askInBatches, repositoryField, Sizer } from './batch.ts';
import type { GitHubClient, UnansweredError } from './client.ts';
import { ISSUE_FRAGMENT, type Item, itemSchema, list, PAGE, PULL_FRAGMENT, type Pull, pullSchema } from './items.ts';
import { completeLists } from './overflow.ts';
import { MERGED_NEWEST_FIRST, type Repository } from './repositories.ts';

const PAGE_SIZE = 50;
/** How long what was said of an issue is trusted. */
const ISSUE_MS = DAY * 1000;

const placeSchema = z.object({ number: z.number(), updatedAt: z.string() });

interface Page {
  items: Pull[];
  unreadable: number[];
  cursor: string | null;
  oldest: string | undefined;
}

/**
 * Brings the journal up to date with the merged pull requests that were updated since a time, in seconds.
 * They are listed, never searched for, so the search's cap of 1,000 results does not apply.
 */
export async function harvest(
  client: GitHubClient,
  repository: Repository,
  since: number,
  onPage: () => void,
): Promise<void> {
  const { journal, newest, total } = repository;
  if (!newest) return;
  await lookUp(
    client,
    [...journal.unreadable].map((number) => ({ repository, number, notBefore: Infinity })),
  );
  const sizer = new Sizer(PAGE_SIZE);
  const next = (after: string | null): Promise<Page> => {
    onPage();
    return sizer.attempt(
      (size) => readPage(client, repository.name, size, after),
      (error) => stepOver(client, repository.name, after, error),
    );
  };
  const known = journal.coverage;
  if (!known) {
    const { items, unreadable, cursor, oldest = newest } = await next(null);
    await journal.record({ items, unreadable, coverage: { newest, total, oldest, cursor } });
  } else if (known.newest !== newest || known.total !== total) {
    let page: Page | undefined;
    do {
      page = await next(page?.cursor ?? null);
      await journal.record({ items: page.items, unreadable: page.unreadable });
    } while (page.cursor && Date.parse(page.oldest ?? newest) >= Date.parse(known.newest));
    await journal.record({ coverage: { ...known, newest, total } });
  }
  for (let at = journal.coverage; at?.cursor && Date.parse(at.oldest) >= since * 1000; at = journal.coverage) {
    const { items, unreadable, cursor, oldest = at.oldest } = await next(at.cursor);
    await journal.record({ items, unreadable, coverage: { ...at, oldest, cursor } });
  }
}

async function readPage(client: GitHubClient, repo: string, first: number, after: string | null): Promise<Page> {
  const { nodes, ...place } = await listMerged(client, repo, { first, after }, '...pull', pullSchema);
  const items = await completeLists(client, nodes);
  return { ...place, items, unreadable: nodes.filter((pull) => !items.includes(pull)).map(({ number }) => number) };
}

/** Steps over the next pull request, by asking only where it stands in the list. */
async function stepOver(
  client: GitHubClient,
  repo: string,
  after: string | null,
  error: UnansweredError,
): Promise<Page> {
  const { nodes, ...place } = await listMerged(client, repo, { first: 1, after }, 'number updatedAt', placeSchema);
  for (const { number } of nodes) await client.passOver(issueKey(repo, number), error);
  return { ...place, items: [], unreadable: nodes.map(({ number }) => number) };
}

async function listMerged<T extends { updatedAt: string }>(
  client: GitHubClient,
  repo: string,
  variables: { first: number; after: string | null },
  selection: string,
  node: z.ZodType<T>,
): Promise<{ nodes: T[] } & Pick<Page, 'cursor' | 'oldest'>> {
  const query = `query($first: Int!, $after: String) { ${repositoryField(repo)} {
    pullRequests(first: $first, after: $after, ${MERGED_NEWEST_FIRST}) { ${PAGE} nodes { ${selection} } } } }
    ${selection === '...pull' ? PULL_FRAGMENT : ''}`;
  const schema = z.object({ repository: z.object({ pullRequests: list(node) }).nullable() });
  const { repository } = await client.query(query, variables, schema);
  if (!repository) throw new VanishedError();
  const { nodes, pageInfo } = repository.pullRequests;
  return { nodes, cursor: (pageInfo?.hasNextPage && pageInfo.endCursor) || null, oldest: nodes.at(-1)?.updatedAt };
}

/** A repository was deleted, or made private, while it was being read. */
export class VanishedError extends Error {}

export interface Wanted {
  repository: Repository;
  number: number;
  /** An answer from before this time, in milliseconds, is too old. */
  notBefore?: number;
}

/** Brings issues and pull requests into their journals, unless they are there and still good. */
export async function lookUp(client: GitHubClient, wanted: readonly Wanted[]): Promise<void> {
  const stale = groupBy(wanted.filter(isStale), ({ repository, number }) => `${repository.name}#${number}`);
  await askInBatches(
    client,
    [...stale.values()].flatMap((same) => same.slice(0, 1)),
    {
      size: PAGE_SIZE,
      schema: z.object({ issueOrPullRequest: itemSchema.nullish() }),
      keyOf: ({ repository, number }) => issueKey(repository.name, number),
      fragments: `${ISSUE_FRAGMENT} ${PULL_FRAGMENT}`,
      select: ({ repository, number }) => [
        repository.name,
        `issueOrPullRequest(number: ${number}) { ...issue ...pull }`,
      ],
      async take(answers) {
        const itemsOf = (some: typeof answers): Item[] =>
          some.flatMap(([, answer]) => answer?.issueOrPullRequest ?? []);
        const whole = new Set(await completeLists(client, itemsOf(answers)));
        for (const [{ journal }, own] of groupBy(answers, ([{ repository }]) => repository)) {
          const absent = own.filter(([, answer]) => !answer?.issueOrPullRequest).map(([{ number }]) => number);
          await journal.record({ items: itemsOf(own).filter((item) => whole.has(item)), absent });
        }
      },
    },
  );
}

function isStale({ repository: { journal, newest }, number, notBefore = 0 }: Wanted): boolean {
  const [item, askedAt] = [journal.items.get(number), journal.askedAt.get(number)];
  if (askedAt === undefined || askedAt < notBefore) return true;
  if (item?.__typename !== 'PullRequest') return askedAt < Date.now() - ISSUE_MS;
  // It can have been merged only if some merged pull request is newer than our copy.
  return (
    !item.mergedAt && Date.parse(newest ?? '') >= Date.parse(item.updatedAt) && journal.coverage?.newest !== newest
  );
}
