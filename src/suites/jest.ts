import { z } from 'zod';
import type { TestOutcome } from '../instance/evaluation.ts';
import { jsonDocuments } from './json.ts';
import { CUT_SHORT, failed, type Reading, type ReportFile, type TestResult, unreadable } from './result.ts';

const testSchema = z.object({
  ancestorTitles: z.array(z.string()).default([]),
  title: z.string(),
  status: z.string(),
  failureMessages: z.array(z.string().nullable()).nullish(),
  /** Jest's `test.failing`, which is reported as passed when it fails. */
  failing: z.boolean().optional(),
});

const fileSchema = z.object({
  name: z.string(),
  status: z.string().optional(),
  message: z.string().nullish(),
  assertionResults: z.array(testSchema),
});

const reportSchema = z.object({ testResults: z.array(fileSchema), wasInterrupted: z.boolean().optional() });

/** `jest --json` and `vitest --reporter=json`. */
export function readJest({ text }: ReportFile): Reading {
  const { documents, cutShort } = jsonDocuments(text, /\{\s*"num(?:Failed|Total)TestSuites"/, reportSchema);
  if (documents.length === 0) return unreadable(cutShort ? CUT_SHORT : 'this is not the JSON report of Jest or Vitest');
  return {
    readable: true,
    results: documents.flatMap((report) => report.testResults.flatMap(fileResults)),
    problem: cutShort || documents.some((report) => report.wasInterrupted) ? CUT_SHORT : undefined,
  };
}

function fileResults({ name: file, status, message, assertionResults }: z.output<typeof fileSchema>): TestResult[] {
  const results = assertionResults.map((test) => ({
    file,
    names: [...test.ancestorTitles, test.title],
    ...outcomeOf(test),
  }));
  if (status !== 'failed' || results.some((result) => result.status === 'failed')) return results;
  // The file did not load, or a hook failed. Vitest then calls the hook's tests skipped.
  return [
    ...results.map((result): TestResult => (result.status === 'skipped' ? { ...result, unreached: true } : result)),
    { file, names: [], ...failed(message ?? undefined, { unreached: true }) },
  ];
}

function outcomeOf({ status, failureMessages, failing }: z.output<typeof testSchema>): TestOutcome {
  if (status === 'failed') return failed(failureMessages?.join('\n'));
  return { status: status === 'passed' && !failing ? 'passed' : 'skipped' };
}
