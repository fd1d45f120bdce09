import { z } from 'zod';
import { MalformedAnswerError, type ModelClient } from '../../model/client.ts';
import { type Checked, type Judgement, LABELS, type Property } from '../audit-record.ts';
import type { Material } from '../material.ts';
import type { Lesson } from './bank.ts';
import { caseText, lessonsText, RUBRICS, SYSTEM } from './prompts.ts';

/** One property of one instance, with what the checks found. */
export interface Case {
  material: Material;
  property: Property;
  checked: Checked;
}

const answerSchema = z.object({
  reason: z.string().trim().min(1).describe('two or three sentences that name the evidence'),
  label: z.enum(LABELS),
  experiences: z.array(z.string()).default([]).describe('the ids of the experiences that bore on the label'),
});

/** A model that never answers in form gives the error as a value. A provider's failure is still thrown. */
export async function askInForm<T>(
  model: ModelClient,
  prompt: readonly string[],
  schema: z.ZodType<T>,
  signal: AbortSignal,
): Promise<T | MalformedAnswerError> {
  try {
    return (await model.json({ system: SYSTEM, prompt: prompt.join('\n\n'), signal }, schema)).value;
  } catch (error) {
    if (error instanceof MalformedAnswerError) return error;
    throw error;
  }
}

export function unjudged({ model }: ModelClient, reason: string): Judgement {
  return { model, label: 'unjudged', reason, experiences: [] };
}

/** With no lessons, this is the fixed rubric. */
export async function judge(
  model: ModelClient,
  item: Case,
  lessons: readonly Lesson[],
  signal: AbortSignal,
): Promise<Judgement> {
  const advice =
    lessons.length > 0 ? ['Earlier audits taught these lessons. Use those that apply.', lessonsText(lessons)] : [];
  const answer = await askInForm(model, [caseText(item), ...advice, RUBRICS[item.property]], answerSchema, signal);
  if (answer instanceof Error) return unjudged(model, answer.message);
  const cited = new Set(answer.experiences.map((id) => id.replace(/^\[|\]$/g, '')));
  const experiences = lessons.filter(({ id }) => cited.has(id)).map(({ id, lesson }) => ({ id, lesson }));
  return { model: model.model, label: answer.label, reason: answer.reason, experiences };
}
