import path from 'node:path';
import { type Candidate, candidateSchema } from '../instance/candidate.ts';
import { InputError } from '../instance/errors.ts';
import { nameSchema, type Waivers, waiversSchema } from '../instance/manifest.ts';
import { exists } from '../store/files.ts';
import { readText } from '../store/input.ts';
import { type Located, readRecords } from '../store/records.ts';

/** A candidate, with what its file adds. */
export interface Row extends Candidate {
  waive?: Waivers | undefined;
  /** A task that was written for it. `from` is its path from the row's file. */
  ready?: { text: string; from: string };
}

const rowSchema = candidateSchema.extend({ waive: waiversSchema.optional() });

/** A row's task is tasks/ID.md beside the file, where there is one. */
export async function readRows(file: string): Promise<Located<Row>[]> {
  const rows: Located<Row>[] = await readRecords(file, rowSchema, 'id');
  for (const { value: row } of rows) {
    const from = `tasks/${row.id}.md`;
    const taskFile = path.join(path.dirname(file), from);
    if (!nameSchema.safeParse(row.id).success || !(await exists(taskFile))) continue;
    const text = (await readText(taskFile)).trim();
    if (text === '') throw new InputError(`${taskFile}: the task is empty`);
    row.ready = { text: `${text}\n`, from };
  }
  return rows;
}
