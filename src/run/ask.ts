import type { z } from 'zod';
import type { AgentSetup, Question } from '../attempt/job.ts';
import { shorten } from '../common/text.ts';
import { messageOf } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import type { Executor } from '../jobs/executor.ts';
import { tagged } from '../model/quoting.ts';
import { describeIssue } from '../store/input.ts';
import { consult } from './consult.ts';

const TRIES = 3;
const ANSWER = 'answer.json';
const MOST_PROBLEMS = 20;
/** A preset may pass its prompt as one argument. A character takes up to three bytes. */
const MAX_BRIEF_BYTES = 110_000;

/** An agent that is asked for its judgement. */
export interface Reviewer {
  /** As it is recorded. */
  name: string;
  setup: AgentSetup;
}

export interface CheckedQuestion<T> extends Question {
  schema: z.ZodType<T>;
  /** What is wrong with an answer that fits the schema. */
  check?(answer: T): Promise<string[]>;
}

export type Asked<T> = { value: T } | { problem: string };

async function read<T>(
  text: string | undefined,
  { schema, check }: CheckedQuestion<T>,
): Promise<{ value: T } | { problems: string[] }> {
  if (text === undefined) return { problems: [`there is no file $LOCKSTEP_ANSWERS/${ANSWER}`] };
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    return { problems: [`${ANSWER} is not JSON: ${messageOf(error)}`] };
  }
  const parsed = schema.safeParse(json);
  if (!parsed.success) return { problems: parsed.error.issues.map(describeIssue) };
  const problems = (await check?.(parsed.data)) ?? [];
  return problems.length > 0 ? { problems } : { value: parsed.data };
}

function fitted({ brief, files }: Question): Question {
  if (Buffer.byteLength(brief) <= MAX_BRIEF_BYTES) return { brief, files };
  const cut = `${shorten(brief, MAX_BRIEF_BYTES / 3)}\n\nThe whole of this text is in $LOCKSTEP_MATERIAL/brief.md.`;
  return { brief: cut, files: { ...files, 'brief.md': brief } };
}

/** Has an agent write `answer.json`. An answer that cannot be used is sent back with the reasons, in a new turn. */
export async function askAgent<T>(
  executor: Executor,
  { name, setup }: Reviewer,
  instance: Instance,
  question: CheckedQuestion<T>,
): Promise<Asked<T>> {
  let next: Question = question;
  for (let tries = 1; ; tries++) {
    const text = (await consult(executor, setup, instance, fitted(next))).answers[ANSWER];
    const result = await read(text, question);
    if ('value' in result) return result;
    const problems = result.problems.slice(0, MOST_PROBLEMS);
    if (tries === TRIES) return { problem: `${name} gave no usable answer in ${TRIES} tries: ${problems.join('; ')}` };
    const complaint = [
      'An earlier answer was refused. Write a whole new one, without these problems:',
      tagged('problems', problems.join('\n')),
      ...(text === undefined ? [] : [`That answer is in $LOCKSTEP_MATERIAL/refused.json.`]),
    ];
    next = {
      brief: [question.brief, ...complaint].join('\n\n'),
      files: { ...question.files, ...(text !== undefined && { 'refused.json': text }) },
    };
  }
}
