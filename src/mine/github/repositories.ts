import { z } from 'zod';
import { askInBatches, Sizer } from './batch.ts';
import type { GitHubClient } from './client.ts';
import { list, PAGE } from './items.ts';
import { Journal } from './journal.ts';

export const MERGED_NEWEST_FIRST = 'states: [MERGED], orderBy: { field: UPDATED_AT, direction: DESC }';

const MAX_NOTES = 20;

const probeSchema = z.object({
  id: z.string(),
  nameWithOwner: z.string(),
  url: z.string(),
  pullRequests: list(z.object({ updatedAt: z.string() })),
});

const ownerSchema = z.object({
  owner: z.object({ repositories: list(z.object({ nameWithOwner: z.string(), isFork: z.boolean() })) }).nullable(),
});

export interface Repository {
  /** Its name today. */
  name: string;
  url: string;
  /** How many merged pull requests it has, and when one was last updated. */
  total: number;
  newest: string | undefined;
  journal: Journal;
}

export interface RepositoriesOptions {
  cacheDir: string;
  fresh?: boolean | undefined;
  warn(message: string): void;
}

/** The repositories that have come up, under each name that they have had. */
export class Repositories {
  readonly client: GitHubClient;
  private readonly options: RepositoriesOptions;
  private readonly byName = new Map<string, Repository | undefined>();
  private notes = 0;

  constructor(client: GitHubClient, options: RepositoriesOptions) {
    this.client = client;
    this.options = options;
  }

  get(name: string): Repository | undefined {
    return this.byName.get(name.toLowerCase());
  }

  /** Those that can be read, each once. A renamed one is followed, and any other noted. */
  async resolve(names: readonly string[]): Promise<Repository[]> {
    const unknown = new Map(
      names.filter((name) => !this.byName.has(name.toLowerCase())).map((name) => [name.toLowerCase(), name]),
    );
    await askInBatches(this.client, [...unknown.values()], {
      size: 50,
      schema: probeSchema,
      select: (name) => [
        name,
        `id nameWithOwner url pullRequests(first: 1, ${MERGED_NEWEST_FIRST}) { totalCount nodes { updatedAt } }`,
      ],
      take: async (answers) => {
        for (const [name, answer] of answers) await this.learn(name, answer);
      },
    });
    return [...new Set(names.flatMap((name) => this.get(name) ?? []))];
  }

  /** The names of an organisation's or a user's repositories, less forks. Undefined if there is no such owner. */
  async ownedBy(login: string): Promise<string[] | undefined> {
    return (await this.listOwned('organization', login)) ?? this.listOwned('user', login);
  }

  private async listOwned(kind: 'organization' | 'user', login: string): Promise<string[] | undefined> {
    const own = kind === 'user' ? ', ownerAffiliations: [OWNER]' : '';
    const query = `query($login: String!, $first: Int!, $after: String) { owner: ${kind}(login: $login) {
      repositories(first: $first, after: $after${own}) { ${PAGE} nodes { nameWithOwner isFork } } } }`;
    const names: string[] = [];
    const sizer = new Sizer(100);
    let after: string | null | undefined = null;
    do {
      const page: z.output<typeof ownerSchema> = await sizer.attempt((first) =>
        this.client.query(query, { login, first, after }, ownerSchema),
      );
      if (!page.owner) return undefined;
      for (const { isFork, nameWithOwner } of page.owner.repositories.nodes) if (!isFork) names.push(nameWithOwner);
      after = page.owner.repositories.pageInfo?.hasNextPage ? page.owner.repositories.pageInfo.endCursor : null;
    } while (after);
    return names;
  }

  private async learn(asked: string, answer: z.output<typeof probeSchema> | null): Promise<void> {
    if (!answer) {
      this.byName.set(asked.toLowerCase(), undefined);
      return this.note(`${asked} is passed over: it does not exist, or the token may not read it.`);
    }
    const { id, nameWithOwner: name, url, pullRequests } = answer;
    if (name.toLowerCase() !== asked.toLowerCase()) this.note(`${asked} has been renamed to ${name}.`);
    const { cacheDir, fresh = false } = this.options;
    const repository = this.get(name) ?? {
      name,
      url,
      total: pullRequests.totalCount ?? 0,
      newest: pullRequests.nodes[0]?.updatedAt,
      // By id, which a rename keeps and a new repository of the old name does not have.
      journal: await Journal.open(cacheDir, [this.client.host.name, id], fresh),
    };
    for (const each of [asked, name]) this.byName.set(each.toLowerCase(), repository);
  }

  private note(message: string): void {
    if (++this.notes <= MAX_NOTES) this.options.warn(message);
    else if (this.notes === MAX_NOTES + 1)
      this.options.warn('More repositories are renamed or passed over, and not listed.');
  }
}
