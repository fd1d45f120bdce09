import { z } from 'zod';
import { catalogueEntrySchema } from '../../src/mine/formats.ts';
import { exists, writeAtomically } from '../../src/store/files.ts';
import { readRecords } from '../../src/store/records.ts';

/** What came of one candidate. */
export const trySchema = z.strictObject({
  id: z.string(),
  family: z.string(),
  /** A verdict, or why there is none. */
  outcome: z.string(),
  seconds: z.number(),
});

export type Entry = z.output<typeof catalogueEntrySchema>;
export type Try = z.output<typeof trySchema>;

async function read<T>(file: string, schema: z.ZodType<T>): Promise<T[]> {
  return (await exists(file)) ? (await readRecords(file, schema, 'id')).map(({ value }) => value) : [];
}

export const readEntries = (dir: string): Promise<Entry[]> => read(`${dir}/catalogue.jsonl`, catalogueEntrySchema);
export const readTries = (dir: string): Promise<Try[]> => read(`${dir}/tried.jsonl`, trySchema);

function write(file: string, rows: readonly (Entry | Try)[]): Promise<void> {
  const sorted = rows.toSorted((a, b) => a.family.localeCompare(b.family, 'en'));
  return writeAtomically(file, sorted.map((row) => `${JSON.stringify(row)}\n`).join(''));
}

export const writeEntries = (dir: string, entries: readonly Entry[]): Promise<void> =>
  write(`${dir}/catalogue.jsonl`, withSharing(entries));
export const writeTries = (dir: string, tries: readonly Try[]): Promise<void> => write(`${dir}/tried.jsonl`, tries);

/** The row that has the same last change, which is the one that the others lead to. */
export function twinOf({ repos }: Pick<Entry, 'repos'>, entries: readonly Entry[]): Entry | undefined {
  return entries.find((entry) => entry.repos.at(-1)?.head === repos.at(-1)?.head);
}

export function withSharing(entries: readonly Entry[]): Entry[] {
  return entries.map((entry) => {
    const heads = new Set(entry.repos.map(({ head }) => head));
    const others = entries.filter((other) => other !== entry && other.repos.some(({ head }) => heads.has(head)));
    return { ...entry, sharesWith: others.length > 0 ? others.map(({ id }) => id).sort() : undefined };
  });
}
