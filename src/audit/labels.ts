import path from 'node:path';
import { z } from 'zod';
import { InputError } from '../instance/errors.ts';
import { sha256 } from '../store/files.ts';
import { readText, validate } from '../store/input.ts';
import { type Located, readRecords } from '../store/records.ts';
import { LABELS, type Label, PROPERTIES, type Property } from './audit-record.ts';
import { readTable } from './label-table.ts';
import { rowSchema } from './rows.ts';
import { loadSubjects, type Subject, subjectOfRow } from './subjects.ts';

export const DEFAULT_HOLDOUT = 0.3;

const label = z.string('must be "ok" or "fault"').trim().toLowerCase().pipe(z.enum(LABELS, 'must be "ok" or "fault"'));
const OUT_OF_SCALE = 'must be 0, 1, 2 or 3';
const severity = z.union(
  [
    z.literal([0, 1, 2, 3]),
    z
      .string()
      .trim()
      .regex(/^[0-3]([.,]0+)?$/, OUT_OF_SCALE),
  ],
  OUT_OF_SCALE,
);

export const labelSchema = z.looseObject({
  format: z.literal([1, '1']).optional(),
  instance_id: z.string().trim().min(1),
  /** Instances made from one another share a group, and so a side of the split. */
  group: z.string().nullish(),
  clarity: label.nullish(),
  coverage: label.nullish(),
  notes: z.string().nullish(),
  /** The columns of the SWE-bench Verified annotations. */
  underspecified: severity.nullish(),
  underspecified_notes: z.string().nullish(),
  false_negative: severity.nullish(),
  false_negative_notes: z.string().nullish(),
});

const SWE_COLUMNS = { clarity: 'underspecified', coverage: 'false_negative' } as const;

export interface Example {
  subject: Subject;
  group: string;
  labels: Partial<Record<Property, Label>>;
  notes: Partial<Record<Property, string>>;
}

type Labelled = Omit<Example, 'subject'> & { subject?: Subject };

/** The names under which a lesson may have been learned from it. */
export function namesOf({ subject, group }: Example): string[] {
  return [...new Set([subject.id, group])];
}

export function labelledProperties({ labels }: Pick<Example, 'labels'>): Property[] {
  return PROPERTIES.filter((property) => labels[property]);
}

async function readRows(file: string): Promise<Located<z.output<typeof labelSchema>>[]> {
  const text = await readText(file);
  if (/^\s*[[{]/.test(text) && !/\.[ct]sv$/i.test(file)) return readRecords(file, labelSchema, 'instance_id');
  return readTable(text, file).map(({ value, where }) => ({ value: validate(labelSchema, value, where), where }));
}

/** By instance. Of several labels for one, the worst counts, as in the SWE-bench Verified ensemble. */
async function readLabels(file: string): Promise<Map<string, Labelled>> {
  const all = new Map<string, Labelled>();
  for (const { value: row, where } of await readRows(file)) {
    const entry = all.get(row.instance_id) ?? { group: row.group ?? row.instance_id, labels: {}, notes: {} };
    for (const property of PROPERTIES) {
      const score = Number.parseInt(String(row[SWE_COLUMNS[property]]), 10);
      const given = row[property] ?? (Number.isNaN(score) ? undefined : score >= 2 ? 'fault' : 'ok');
      if (!given || entry.labels[property] === 'fault') continue;
      entry.labels[property] = given;
      entry.notes[property] = row[`${SWE_COLUMNS[property]}_notes`] ?? row.notes ?? undefined;
    }
    const own = rowSchema.safeParse(row);
    if (own.success) entry.subject = subjectOfRow({ value: own.data, where });
    if (labelledProperties(entry).length > 0) all.set(row.instance_id, entry);
  }
  if (all.size > 0) return all;
  throw new InputError(`${file}: it holds no label. Give clarity and coverage, or underspecified and false_negative.`);
}

/** Joins labels to what they label: in `paths`, or else in the labels' own rows or folder. */
export async function loadExamples(
  file: string,
  paths: readonly string[] = [],
  options: { allowHostAccess?: boolean } = {},
): Promise<{ examples: Example[]; missing: string[] }> {
  const labelled = await readLabels(file);
  const needsSearch = paths.length === 0 && [...labelled.values()].some(({ subject }) => !subject);
  const found = await loadSubjects(needsSearch ? [path.dirname(file)] : paths, options).catch((error: unknown) => {
    if (!needsSearch || !(error instanceof InputError)) throw error;
    throw new InputError(
      `${error.message}. Name the labelled instances, or a file of SWE-bench rows, with --instances.`,
    );
  });
  const subjects = new Map(found.map((subject) => [subject.id, subject]));
  const examples: Example[] = [];
  const missing: string[] = [];
  for (const [id, entry] of labelled) {
    const subject = subjects.get(id) ?? entry.subject;
    if (subject) examples.push({ ...entry, subject });
    else missing.push(id);
  }
  if (examples.length === 0)
    throw new InputError(`${file}: none of its instances was found, such as ${missing[0]}. See --instances.`);
  return { examples, missing };
}

/**
 * By a hash of each group's name, so that more labels or another order move no instance across.
 * The hash also shuffles each side. Only where a side would be empty does a group move to it.
 */
export function split<T extends { group: string }>(
  examples: readonly T[],
  holdout: number,
): { training: T[]; heldOut: T[] } {
  const placed = examples
    .map((example) => ({ example, place: Number.parseInt(sha256(example.group).slice(0, 12), 16) / 16 ** 12 }))
    .sort((a, b) => a.place - b.place);
  const [lowest, highest] = [placed[0]?.place, placed.at(-1)?.place];
  const canShare = holdout > 0 && holdout < 1 && lowest !== highest;
  const isHeldOut = (place: number): boolean =>
    canShare && (place === lowest || place === highest) ? place === lowest : place < holdout;
  const side = (wanted: boolean): T[] =>
    placed.filter(({ place }) => isHeldOut(place) === wanted).map(({ example }) => example);
  return { training: side(false), heldOut: side(true) };
}
