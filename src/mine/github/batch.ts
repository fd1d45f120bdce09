import { z } from 'zod';
import { type GitHubClient, TooHeavyError } from './client.ts';

export interface Batch<Ask, Answer> {
  size: number;
  /** The repository, and what to select in it. */
  select(ask: Ask): [repo: string, selection: string];
  fragments?: string;
  schema: z.ZodType<Answer>;
  /** Gets each request's answers as they come. A repository that cannot be seen gives null. */
  take(answers: [Ask, Answer | null][]): Promise<void> | void;
}

export function repositoryField(repo: string): string {
  const [owner, name] = repo.split('/').map((part) => JSON.stringify(part));
  return `repository(owner: ${owner}, name: ${name})`;
}

/** Asks many small questions in few requests. */
export async function askInBatches<Ask, Answer>(
  client: GitHubClient,
  asks: readonly Ask[],
  batch: Batch<Ask, Answer>,
): Promise<void> {
  const schema = z.record(z.string(), batch.schema.nullable());
  const sizer = new Sizer(batch.size);
  for (let start = 0; start < asks.length; ) {
    const answers = await sizer.attempt(async (size) => {
      const chunk = asks.slice(start, start + size);
      const fields = chunk
        .map(batch.select)
        .map(([repo, selection], index) => `a${index}: ${repositoryField(repo)} { ${selection} }`);
      const data = await client.query(`query { ${fields.join('\n')} } ${batch.fragments ?? ''}`, {}, schema);
      return chunk.map((ask, index): [Ask, Answer | null] => [ask, data[`a${index}`] ?? null]);
    });
    await batch.take(answers);
    start += answers.length;
  }
}

/** Asks for less when GitHub gives up on a query, and slowly for more again. */
export class Sizer {
  private readonly most: number;
  private size: number;

  constructor(most: number) {
    this.most = most;
    this.size = most;
  }

  async attempt<T>(ask: (size: number) => Promise<T>): Promise<T> {
    for (;;) {
      try {
        const answer = await ask(Math.floor(this.size));
        this.size = Math.min(this.size * 1.03, this.most);
        return answer;
      } catch (error) {
        if (!(error instanceof TooHeavyError) || this.size < 2) throw error;
        this.size = Math.max(Math.floor(this.size / 2), 1);
      }
    }
  }
}
