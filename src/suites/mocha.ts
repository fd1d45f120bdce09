import { z } from 'zod';
import type { TestOutcome } from '../instance/evaluation.ts';
import { jsonDocuments } from './json.ts';
import { CUT_SHORT, failed, type Reading, type ReportFile, type TestResult, unreadable } from './result.ts';

const testSchema = z.object({
  title: z.string(),
  fullTitle: z.string(),
  file: z.string().nullish(),
  // Whatever the test threw.
  err: z.object({ message: z.string().optional(), stack: z.string().optional() }).catch({}),
});

const reportSchema = z.object({
  passes: z.array(testSchema),
  failures: z.array(testSchema),
  pending: z.array(testSchema).default([]),
});

type MochaTest = z.output<typeof testSchema>;

const NOT_A_TEST = /^"(?:before|after) (?:all|each)" hook|^Uncaught error outside test suite$/;

/** `mocha --reporter json`. */
export function readMocha({ text }: ReportFile): Reading {
  const { documents, cutShort } = jsonDocuments(text, /\{\s*"stats":\s*\{\s*"suites"/, reportSchema);
  if (documents.length === 0) return unreadable(cutShort ? CUT_SHORT : 'this is not the JSON report of Mocha');
  const results = documents.flatMap(({ passes, pending, failures }) => [
    ...passes.map((test) => resultOf(test, { status: 'passed' })),
    ...pending.map((test) => resultOf(test, { status: 'skipped' })),
    ...failures.map((test) => resultOf(test, failed(errorOf(test), { unreached: NOT_A_TEST.test(test.title) }))),
  ]);
  return { readable: true, results, problem: cutShort ? CUT_SHORT : undefined };
}

/** Mocha joins the enclosing titles with spaces, so only the last step can be told apart. */
function resultOf({ title, fullTitle, file }: MochaTest, outcome: TestOutcome): TestResult {
  const names = fullTitle.endsWith(` ${title}`) ? [fullTitle.slice(0, -title.length - 1), title] : [fullTitle];
  return { file: file ?? undefined, names, ...outcome };
}

function errorOf({ err: { message = '', stack = '' } }: MochaTest): string {
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}
