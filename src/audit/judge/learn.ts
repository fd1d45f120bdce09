import { z } from 'zod';
import { mentions } from '../../common/text.ts';
import { mapLimited } from '../../jobs/batch.ts';
import type { ModelClient } from '../../model/client.ts';
import { tagged } from '../../model/quoting.ts';
import { type Judgement, PROPERTIES, type Property } from '../audit-record.ts';
import { type Example, namesOf } from '../labels.ts';
import type { Bank, Lesson } from './bank.ts';
import { askInForm, type Case, judge } from './judge.ts';
import { caseText, lessonsText, RUBRICS } from './prompts.ts';
import { retrieve } from './retrieve.ts';
import { type LessonEvent, Upkeep } from './upkeep.ts';

/** Instances between two distillations. Enough for misses to have something in common. */
const DEFAULT_BATCH = 8;

export interface Examiner {
  model: ModelClient;
  casesOf(example: Example): Promise<Case[]>;
  concurrency: number;
  signal: AbortSignal;
  onProgress?: (done: number, total: number) => void;
}

export interface Learning {
  /** Instances that the bank had already been through. */
  known: number;
  judged: number;
  misses: number;
  /** Instances for which the model gave no usable answer. The next `learn` takes them again. */
  unjudged: string[];
  events: LessonEvent[];
  bank: Bank;
}

interface Outcome {
  example: Example;
  property: Property;
  judgement: Judgement;
  /** After a miss. */
  reflection?: string;
}

const sentence = z.string().trim().min(1).max(600);
const reflectionSchema = z.object({ reflection: z.string().trim().min(1) });
const distillationSchema = z.object({
  lessons: z
    .array(
      z.object({
        when: sentence.describe('the situation in which it applies, in words that such a task or finding would use'),
        lesson: sentence.describe('what to look at, and what to conclude'),
        replaces: z.array(z.string()).default([]).describe('ids of experiences that this one revises or merges'),
      }),
    )
    .max(8),
});

const REFLECT = `Reflect on the miss. What did you overlook or overrate, and did an experience mislead you? Say what would \
give the right label on other tasks like this one.`;
const DISTIL = `Distil lessons from these reflections on wrong labels. Keep only what would hold for other tasks in other \
repositories, above all what several reflections share, and name no task, repository or identifier. Where an experience \
misled, revise it; where experiences say the same, merge them; give their ids in "replaces". Repeat none. An empty list is fine.`;

async function examine(
  example: Example,
  bank: Bank,
  { model, casesOf, signal }: Examiner,
): Promise<Outcome[] | undefined> {
  const outcomes: Outcome[] = [];
  for (const item of await casesOf(example)) {
    const { property } = item;
    const lessons = retrieve(bank, item, namesOf(example));
    const judgement = await judge(model, item, lessons, signal);
    if (judgement.label === 'unjudged') return undefined;
    const outcome: Outcome = { example, property, judgement };
    outcomes.push(outcome);
    if (judgement.label === example.labels[property]) continue;

    const used = lessons.filter(({ id }) => judgement.experiences.some((one) => one.id === id));
    const notes = example.notes[property];
    const prompt = [caseText(item), RUBRICS[property], lessonsText(used), tagged('your-reason', judgement.reason)];
    prompt.push(`You answered "${judgement.label}". The right label is "${example.labels[property]}".`);
    if (notes) prompt.push(tagged('notes-on-the-label', notes));
    const answer = await askInForm(model, [...prompt, REFLECT], reflectionSchema, signal);
    if (answer instanceof Error) return undefined;
    outcome.reflection = answer.reflection;
  }
  return outcomes;
}

/** False if the model gave no usable answer. */
async function distil(
  property: Property,
  outcomes: readonly Outcome[],
  upkeep: Upkeep,
  examiner: Examiner,
): Promise<boolean> {
  const misses = outcomes.filter((outcome) => outcome.property === property && outcome.reflection);
  if (misses.length === 0) return true;
  const reflections = misses.map(({ example, judgement, reflection }) => {
    const used = judgement.experiences.map(({ id }) => id).join(', ') || 'none';
    return tagged('reflection', `Right label: ${example.labels[property]}. Experiences used: ${used}.\n${reflection}`);
  });
  const prompt = [RUBRICS[property], lessonsText(upkeep.active(property)), ...reflections, DISTIL];
  const answer = await askInForm(examiner.model, prompt, distillationSchema, examiner.signal);
  if (answer instanceof Error) return false;
  // The model saw all these reflections, so any of them may have shaped any lesson.
  const sources = [...new Set(misses.flatMap(({ example }) => namesOf(example)))];
  const isGeneral = ({ when, lesson }: Pick<Lesson, 'when' | 'lesson'>): boolean =>
    !sources.some((name) => /[-_\d]/.test(name) && mentions(`${when} ${lesson}`, name));
  for (const proposal of answer.lessons.filter(isGeneral)) upkeep.propose(property, proposal, sources);
  return true;
}

/** Goes through labelled instances a batch at a time, and saves after each, so that stopping loses little. */
export async function learn(
  examples: readonly Example[],
  file: { bank: Bank; save(bank: Bank): Promise<void> },
  examiner: Examiner,
  batchSize: number = DEFAULT_BATCH,
): Promise<Learning> {
  const fresh = examples.filter(({ subject }) => !file.bank.learnedFrom.includes(subject.id));
  const learning: Learning = {
    known: examples.length - fresh.length,
    judged: 0,
    misses: 0,
    unjudged: [],
    events: [],
    bank: file.bank,
  };
  for (let start = 0; start < fresh.length; start += batchSize) {
    examiner.onProgress?.(start, fresh.length);
    const batch = fresh.slice(start, start + batchSize);
    const { bank } = learning;
    const examined = await mapLimited(batch, examiner.concurrency, (example) => examine(example, bank, examiner));
    const outcomes = examined.flatMap((own) => own ?? []);
    const upkeep = new Upkeep(structuredClone(bank.lessons));
    for (const { judgement, reflection } of outcomes)
      upkeep.credit(
        judgement.experiences.map(({ id }) => id),
        !reflection,
      );
    let distilled = true;
    for (const property of PROPERTIES) {
      distilled &&= await distil(property, outcomes, upkeep, examiner);
      upkeep.prune(property);
    }

    const done = batch.filter((_, index) => distilled && examined[index]).map(({ subject }) => subject.id);
    learning.unjudged.push(...batch.map(({ subject }) => subject.id).filter((id) => !done.includes(id)));
    if (done.length === 0) continue;
    learning.judged += outcomes.length;
    learning.misses += outcomes.filter(({ reflection }) => reflection).length;
    learning.events.push(...upkeep.events);
    learning.bank = {
      ...bank,
      revision: bank.revision + 1,
      lessons: upkeep.lessons,
      learnedFrom: [...bank.learnedFrom, ...done],
    };
    await file.save(learning.bank);
  }
  return learning;
}
