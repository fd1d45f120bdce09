import { z } from 'zod';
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

/** Fetches the rest of each item's comments, reviews, files and cross-references. */
export async function completeLists(client: GitHubClient, items: readonly Item[]): Promise<void> {
  const lists = items.flatMap((item) =>
    (Object.keys(CONNECTIONS) as Connection[]).flatMap((name) => {
      const list = (item as Partial<Record<Connection, List>>)[name];
      return list ? [{ item, name, list }] : [];
    }),
  );
  for (let page = 1; page <= MAX_PAGES; page++) {
    const unfinished = lists.filter(({ list }) => list.pageInfo?.hasNextPage && list.pageInfo.endCursor);
    if (unfinished.length === 0) return;
    await askInBatches(client, unfinished, {
      size: 25,
      schema: restSchema,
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
}
