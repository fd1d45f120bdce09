import { z } from 'zod';
import { issueKey } from '../references.ts';
import { askInBatches } from './batch.ts';
import type { GitHubClient } from './client.ts';
import { CONNECTIONS, type Connection, connectionsSchema, type Item, selectionOf } from './items.ts';

/** GitHub lists no more than 3,000 files. */
const MAX_PAGES = 30;

const restSchema = z.object({ issue: connectionsSchema.nullish(), pullRequest: connectionsSchema.nullish() });

interface List {
  nodes: unknown[];
  pageInfo?: { hasNextPage: boolean; endCursor?: string | null | undefined } | null | undefined;
}

/** Fetches the rest of each item's comments, reviews, files and cross-references. Gives those that could be read. */
export async function completeLists<T extends Item>(client: GitHubClient, items: readonly T[]): Promise<T[]> {
  const lists = items.flatMap((item) =>
    (Object.keys(CONNECTIONS) as Connection[]).flatMap((name) => {
      const list = (item as Partial<Record<Connection, List>>)[name];
      return list ? [{ item, name, list }] : [];
    }),
  );
  for (let page = 1; page <= MAX_PAGES; page++) {
    const unfinished = lists.filter(({ list }) => list.pageInfo?.hasNextPage && list.pageInfo.endCursor);
    if (unfinished.length === 0) break;
    await askInBatches(client, unfinished, {
      size: 25,
      schema: restSchema,
      keyOf: ({ item }) => issueKey(item.repository.nameWithOwner, item.number),
      select: ({ item, name, list }) => [
        item.repository.nameWithOwner,
        `${item.__typename === 'Issue' ? 'issue' : 'pullRequest'}(number: ${item.number}) { ${selectionOf(name, list.pageInfo?.endCursor ?? '')} }`,
      ],
      take(answers) {
        for (const [{ name, list }, answer] of answers) {
          const rest = (answer?.issue ?? answer?.pullRequest)?.[name];
          list.nodes.push(...(rest?.nodes ?? []));
          list.pageInfo = rest?.pageInfo;
        }
      },
    });
  }
  return items.filter((item) => !client.unreadable.has(issueKey(item.repository.nameWithOwner, item.number)));
}
