import { Document, isMap, isSeq, parseDocument } from 'yaml';
import { z } from 'zod';
import { InputError } from '../../instance/errors.ts';
import { readIfPresent, writeAtomically } from '../../store/files.ts';
import { readText } from '../../store/input.ts';
import { readYaml } from '../../store/yaml.ts';
import { PROPERTIES } from '../audit-record.ts';

const count = z.number().int().nonnegative().default(0);

const lessonSchema = z.strictObject({
  id: z.string().min(1),
  property: z.enum(PROPERTIES),
  /** The situation in which it applies. */
  when: z.string().min(1),
  lesson: z.string().min(1),
  /** Judgements that used it and were right, and wrong. */
  helped: count,
  misled: count,
  /** Why it is no longer used. */
  retired: z.string().optional(),
  /** The instances, and groups of them, that it was learned from. It is never shown when one of them is judged. */
  sources: z.array(z.string()).default([]),
});

export const bankSchema = z.strictObject({
  format: z.literal(1, 'this version of Lockstep reads format 1'),
  /** Goes up by one each time that learning saves the bank. */
  revision: count,
  lessons: z
    .array(lessonSchema)
    .refine((lessons) => new Set(lessons.map(({ id }) => id)).size === lessons.length, 'ids must differ'),
  /** The instances that it has been through. Learning passes over them. */
  learnedFrom: z.array(z.string()).default([]),
});

export type Lesson = z.output<typeof lessonSchema>;
export type Bank = z.output<typeof bankSchema>;

export function emptyBank(): Bank {
  return { format: 1, revision: 0, lessons: [], learnedFrom: [] };
}

export function readBank(file: string): Promise<Bank> {
  return readYaml(file, bankSchema);
}

/** Changes only what differs, so that a person's comments and layout stay. */
function updated(text: string, bank: Bank): string {
  const document = parseDocument(text);
  const earlier = document.get('lessons');
  const nodes = isSeq(earlier) ? earlier.items.filter(isMap) : [];
  const items = bank.lessons.map((lesson) => {
    const node = nodes.find((candidate) => candidate.get('id') === lesson.id);
    for (const [key, value] of Object.entries(lesson)) if (node && value !== undefined) node.set(key, value);
    return node ?? document.createNode(lesson);
  });
  if (isSeq(earlier)) Object.assign(earlier, { items, flow: false });
  document.set('revision', bank.revision);
  document.set('learnedFrom', bank.learnedFrom);
  return document.toString({ lineWidth: 120 });
}

/** A bank to learn into. A file that exists must be a sound bank, and is never replaced after someone else changed it. */
export async function openBank(file: string): Promise<{ bank: Bank; save(bank: Bank): Promise<void> }> {
  const contents = (): Promise<string | undefined> =>
    readIfPresent(file).then(
      (bytes) => bytes?.toString('base64'),
      () => '',
    );
  let known = await contents();
  const save = async (bank: Bank): Promise<void> => {
    if ((await contents()) !== known) throw new InputError(`${file} was changed while learning, and is left as it is.`);
    const before = known === undefined ? new Document(emptyBank()).toString() : await readText(file);
    await writeAtomically(file, /\.json$/i.test(file) ? `${JSON.stringify(bank, null, 2)}\n` : updated(before, bank));
    known = await contents();
  };
  return { bank: known === undefined ? emptyBank() : await readBank(file), save };
}
