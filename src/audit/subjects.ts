import { stat } from 'node:fs/promises';
import path from 'node:path';
import { InputError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import { keyOf, unlessMissing } from '../store/files.ts';
import { loadInstances } from '../store/instances.ts';
import { type Located, readRecords } from '../store/records.ts';
import { type Row, rowSchema } from './rows.ts';

/** What can be audited: an instance, or a SWE-bench row, which has no environment. */
export type Subject = { id: string; digest: string } & ({ instance: Instance } | { row: Located<Row> });

function subjectOfInstance(instance: Instance): Subject {
  return { id: instance.id, digest: instance.digest, instance };
}

export function subjectOfRow(row: Located<Row>): Subject {
  return { id: row.value.instance_id, digest: keyOf(row.value), row };
}

/** A path is an instance, a folder of them, or a JSON or JSON Lines file of rows. */
export async function loadSubjects(
  paths: readonly string[],
  options: { allowHostAccess?: boolean } = {},
): Promise<Subject[]> {
  const folders: string[] = [];
  const rows: Located<Row>[][] = [];
  for (const given of new Set(paths)) {
    const isRows = (await unlessMissing(stat(given)))?.isFile() && path.basename(given) !== 'instance.yaml';
    if (isRows && /\.parquet$/i.test(given)) throw new InputError(`${given}: save these rows as JSON Lines first`);
    if (isRows) rows.push(await readRecords(given, rowSchema, 'instance_id'));
    else folders.push(given);
  }
  const instances = folders.length > 0 ? await loadInstances(folders, options) : [];
  const subjects = new Map(instances.map((instance) => [instance.id, subjectOfInstance(instance)]));
  for (const row of rows.flat()) {
    const subject = subjectOfRow(row);
    const earlier = subjects.get(subject.id);
    if (earlier && earlier.digest !== subject.digest)
      throw new InputError(`${row.where}: ${subject.id} is given twice`);
    subjects.set(subject.id, subject);
  }
  return [...subjects.values()];
}
