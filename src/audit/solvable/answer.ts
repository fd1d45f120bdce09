import { z } from 'zod';
import { firstFew, oneLine } from '../../common/text.ts';
import { uncovered } from './decide.ts';
import { faultOfQuotation } from './quotation.ts';
import type { Cause } from './record.ts';

const text = z.string().trim().min(1).max(4000);
const cause = { tests: z.array(z.union([z.number(), z.string()])).min(1), reason: text };

/** What a reviewer writes. A test is its number in the brief, a range such as "3-9", or its id. */
export const answerSchema = z.object({
  causes: z.array(
    z.discriminatedUnion('verdict', [
      z.object({ verdict: z.literal('stated'), quote: text, ...cause }),
      z.object({ verdict: z.literal('determined'), file: text, quote: text, ...cause }),
      z.object({ verdict: z.literal('unfair'), sentence: text.optional(), waive: z.boolean().optional(), ...cause }),
    ]),
  ),
});

export type Answer = z.output<typeof answerSchema>;

export interface Grounds {
  task: string;
  /** In the order in which the brief numbers them. */
  failing: readonly string[];
  /** The files that the answer names, of those that a solver could read. */
  files: ReadonlyMap<string, string>;
}

function testsNamed(name: string | number, failing: readonly string[]): string[] {
  if (failing.includes(String(name))) return [String(name)];
  const [, first = '0', last = first] = /^(\d+)(?:-(\d+))?$/.exec(String(name)) ?? [];
  return Number(first) >= 1 && Number(last) <= failing.length ? failing.slice(Number(first) - 1, Number(last)) : [];
}

export function causesIn({ causes }: Answer, failing: readonly string[], reviewer: string): Cause[] {
  return causes.map((one) => ({
    ...one,
    tests: [...new Set(one.tests.flatMap((name) => testsNamed(name, failing)))],
    reviewer,
  }));
}

function quotationProblems(one: Answer['causes'][number], { task, files }: Grounds): string[] {
  if (one.verdict === 'unfair') return [];
  const [where, source] = one.verdict === 'stated' ? ['the task', task] : [one.file, files.get(one.file)];
  if (source === undefined) return [`${where} is not a file of the repositories as the solver got them`];
  const fault = faultOfQuotation(one.quote, source);
  return fault ? [`the quotation from ${where}, "${oneLine(one.quote, 200)}", ${fault}`] : [];
}

/** Why an answer cannot count. One problem spoils all of it. */
export function problemsOf(answer: Answer, grounds: Grounds): string[] {
  const { failing } = grounds;
  const unknown = answer.causes.flatMap(({ tests }) => tests).filter((name) => testsNamed(name, failing).length === 0);
  const open = uncovered(failing, causesIn(answer, failing, '')).map((id) => `${failing.indexOf(id) + 1} (${id})`);
  return [
    ...(unknown.length > 0 ? [`these are not among the failing tests: ${firstFew(unknown.map(String), 10)}`] : []),
    ...(open.length > 0 ? [`no cause covers these tests: ${firstFew(open, 10)}`] : []),
    ...answer.causes.flatMap((one) => quotationProblems(one, grounds)),
  ];
}
