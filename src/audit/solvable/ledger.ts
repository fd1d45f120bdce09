import path from 'node:path';
import { z } from 'zod';
import { codeDigestOf, type Instance } from '../../instance/instance.ts';
import { keyOf } from '../../store/files.ts';
import { readJsonIfPresent } from '../../store/input.ts';
import { saveBeside } from '../../store/instances.ts';
import { causeSchema } from './record.ts';

const FILE = 'blind-trials.json';

const entrySchema = z.object({
  /** The same wherever its run is moved or copied. */
  key: z.string(),
  /** As `<run>/<id>`. */
  trial: z.string(),
  agent: z.string(),
  touched: z.array(z.string()),
  passed: z.array(z.string()),
  /** Of the tests that its run graded. Of a test in neither list, nothing is known. */
  failed: z.array(z.string()),
  /** It has been through the check for forgery that only a success gets. */
  confirmed: z.boolean(),
  causes: z.array(causeSchema),
});

/** An instance's blind trials with their reviews. It outlasts an audit, which lapses with any edit, even a waiver. */
export const ledgerSchema = z.object({
  format: z.literal(1),
  /** Of the task, the code and the tests that were attempted. */
  attempted: z.string(),
  trials: z.array(entrySchema),
});

export type Entry = z.output<typeof entrySchema>;

const attemptedOf = (instance: Instance): string => keyOf(instance.task, codeDigestOf(instance));

/** A damaged file is an error, since to start afresh could lose an `unfair`. */
export async function readLedger(instance: Instance): Promise<Entry[]> {
  const stored = await readJsonIfPresent(path.join(instance.dir, FILE), ledgerSchema);
  return stored?.attempted === attemptedOf(instance) ? stored.trials : [];
}

export function saveLedger(instance: Instance, trials: Entry[], onNotice?: (text: string) => void): Promise<void> {
  return saveBeside(instance, FILE, { format: 1, attempted: attemptedOf(instance), trials }, onNotice);
}
