import { z } from 'zod';
import { type GitHubClient, UnansweredError } from './client.ts';

/** More than this, with nothing read between them, is a fault of the host and not of each. */
const MAX_UNREADABLE_IN_A_ROW = 20;

export interface Batch<Ask, Answer> {
  size: number;
  /** The repository, and what to select in it. */
  select(ask: Ask): [repo: string, selection: string];
  /** The issue or pull request that is asked about. With it, one that cannot be read is passed over, and gets no answer. */
  keyOf?(ask: Ask): string;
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
  const open = asks.filter((ask) => !client.unreadable.has(batch.keyOf?.(ask) ?? ''));
  for (let start = 0; start < open.length; ) {
    const key = batch.keyOf?.(open[start] as Ask);
    const answers = await sizer.attempt(
      async (size) => {
        const chunk = open.slice(start, start + size);
        const fields = chunk
          .map(batch.select)
          .map(([repo, selection], index) => `a${index}: ${repositoryField(repo)} { ${selection} }`);
        const data = await client.query(`query { ${fields.join('\n')} } ${batch.fragments ?? ''}`, {}, schema);
        return chunk.map((ask, index): [Ask, Answer | null] => [ask, data[`a${index}`] ?? null]);
      },
      key === undefined ? undefined : (error) => client.passOver(key, error).then(() => []),
      open.length - start,
    );
    await batch.take(answers);
    start += answers.length || 1;
  }
}

/** Asks for less when GitHub gives up on a query, and slowly for more again. */
export class Sizer {
  private readonly most: number;
  private size: number;
  private unreadableInARow = 0;

  constructor(most: number) {
    this.most = most;
    this.size = most;
  }

  /** `without` goes on when even one thing alone cannot be read. `left` is how many there are to ask for. */
  async attempt<T>(
    ask: (size: number) => Promise<T>,
    without?: (error: UnansweredError) => Promise<T>,
    left = Infinity,
  ): Promise<T> {
    for (;;) {
      const size = Math.min(Math.floor(this.size), left);
      try {
        const answer = await ask(size);
        // After one that could not be read, the size was not to blame.
        this.size = this.unreadableInARow > 0 ? this.most : Math.min(this.size * 1.03, this.most);
        this.unreadableInARow = 0;
        return answer;
      } catch (error) {
        if (!(error instanceof UnansweredError)) throw error;
        if (size > 1) this.size = Math.floor(size / 2);
        else if (without && ++this.unreadableInARow <= MAX_UNREADABLE_IN_A_ROW) return without(error);
        else throw error;
      }
    }
  }
}
