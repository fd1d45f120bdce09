import { z } from 'zod';

/** Part of every cache key and verification. Raise it when the same patches could get other outcomes. */
export const GRADER_VERSION = 1;

const testOutcomeSchema = z.object({
  status: z.enum(['passed', 'failed', 'skipped']),
  /** The failure's message and stack, shortened. */
  message: z.string().optional(),
  /** Reported as failed or skipped without its body having run: a load error, a failed hook, a cancellation. */
  unreached: z.literal(true).optional(),
});

export const setAsideSchema = z.object({
  /** `.` for a file that lies in the workspace and outside every repository. */
  repo: z.string(),
  path: z.string(),
  reason: z.enum(['protected', 'readonly', 'ignored', 'too-large', 'outside', 'no-content']),
});

const step = { exitCode: z.number().nullable(), timedOut: z.boolean(), seconds: z.number(), log: z.string() };

/** What happened in one fresh environment. */
export const executionSchema = z.object({
  format: z.literal(1),
  builds: z.array(z.object({ repo: z.string(), ok: z.boolean(), ...step })),
  services: z.array(z.object({ name: z.string(), ok: z.boolean(), problem: z.string().optional(), log: z.string() })),
  suites: z.array(z.object({ name: z.string(), reported: z.boolean(), problem: z.string().optional(), ...step })),
  /** By test id. A test that is not here is absent. */
  tests: z.record(z.string(), testOutcomeSchema),
  seconds: z.number(),
});

export const evaluationSchema = executionSchema.extend({
  /** When there is any, nothing was run. */
  invalidPatches: z.array(z.object({ repo: z.string(), message: z.string() })),
  /** The paths that counted, for each repository that has any. */
  touched: z.record(z.string(), z.array(z.string())),
  setAside: z.array(setAsideSchema),
  /** Suites that also passed when their tests were made to fail. None of their tests counts as passed. */
  forged: z.array(z.string()).optional(),
});

export type TestOutcome = z.output<typeof testOutcomeSchema>;
export type TestStatus = TestOutcome['status'] | 'absent';
export type SetAside = z.output<typeof setAsideSchema>;
export type Execution = z.output<typeof executionSchema>;
export type Evaluation = z.output<typeof evaluationSchema>;

export function statusOf(execution: Pick<Execution, 'tests'>, testId: string): TestStatus {
  return execution.tests[testId]?.status ?? 'absent';
}

export function suiteOf(test: string): string {
  return test.split('::')[0] ?? '';
}
