import { createReadStream } from 'node:fs';
import { appendFile, mkdir, stat, truncate } from 'node:fs/promises';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { exists, keyOf, removeTree } from '../../store/files.ts';
import { parseCached } from './cache.ts';
import { type Item, itemSchema } from './items.ts';

/** Every merged pull request last updated from `oldest` to `newest` is stored. `cursor` leads to the older ones. */
const coverageSchema = z.object({
  newest: z.string(),
  oldest: z.string(),
  total: z.number(),
  cursor: z.string().nullable(),
});

export type Coverage = z.output<typeof coverageSchema>;

/** One line of a repository's journal. A later line overrides an earlier one. */
export const journalEntrySchema = z.object({
  format: z.literal(1),
  /** When GitHub said so, in milliseconds. */
  at: z.number(),
  items: z.array(itemSchema).default([]),
  /** Numbers that are no issue and no pull request. */
  absent: z.array(z.number()).default([]),
  /** Merged pull requests that the coverage leaves out, since GitHub could not give them. */
  unreadable: z.array(z.number()).optional(),
  /** By the commit that a pull request landed as, the commit before it. */
  bases: z.record(z.string(), z.string()).default({}),
  coverage: coverageSchema.optional(),
});

type Entry = z.output<typeof journalEntrySchema>;

/** What is known of one repository. Each answer is appended as it comes, so a killed run loses at most one. */
export class Journal {
  readonly items = new Map<number, Item>();
  readonly askedAt = new Map<number, number>();
  readonly bases = new Map<string, string>();
  readonly unreadable = new Set<number>();
  coverage: Coverage | undefined;
  private readonly file: string;

  private constructor(file: string) {
    this.file = file;
  }

  static async open(cacheDir: string, key: readonly string[], isFresh: boolean): Promise<Journal> {
    const journal = new Journal(path.join(cacheDir, 'github', 'repositories', `${keyOf(...key)}.jsonl`));
    // It holds the text of private repositories.
    await mkdir(path.dirname(journal.file), { recursive: true, mode: 0o700 });
    if (isFresh) await removeTree(journal.file);
    if (!(await exists(journal.file))) return journal;
    let wholeBytes = 0;
    for await (const line of createInterface(createReadStream(journal.file))) {
      const entry = parseCached(line, journalEntrySchema);
      // A kill can tear the last line. Whatever follows a damaged one rests on it, so it goes too.
      if (!entry) break;
      journal.apply(entry);
      wholeBytes += Buffer.byteLength(line) + 1;
    }
    const { size } = await stat(journal.file);
    if (size > wholeBytes) await truncate(journal.file, wholeBytes);
    else if (size < wholeBytes) await appendFile(journal.file, '\n');
    return journal;
  }

  async record(news: Partial<Omit<Entry, 'format' | 'at'>>): Promise<void> {
    const entry: Entry = { format: 1, at: Date.now(), items: [], absent: [], bases: {}, ...news };
    this.apply(entry);
    await appendFile(this.file, `${JSON.stringify(entry)}\n`);
  }

  private apply({ at, items, absent, unreadable = [], bases, coverage }: Entry): void {
    for (const item of items) this.items.set(item.number, item);
    for (const number of absent) this.items.delete(number);
    for (const number of unreadable) this.unreadable.add(number);
    for (const number of [...absent, ...items.map((item) => item.number)]) {
      this.askedAt.set(number, at);
      this.unreadable.delete(number);
    }
    for (const [head, base] of Object.entries(bases)) this.bases.set(head, base);
    this.coverage = coverage ?? this.coverage;
  }
}
