import type { TestOutcome } from '../instance/evaluation.ts';
import type { ReportContext } from './report.ts';

/** One entry of a report, before it has an id. With no `names`, it stands for its whole file. */
export interface TestResult extends TestOutcome {
  /** A file as the runner gave it, or a class or a package. */
  file?: string;
  names: string[];
}

export interface Reading {
  readable: boolean;
  results: TestResult[];
  problem?: string;
}

export interface ReportFile {
  /** The path inside a folder of reports, or '' for a report that stands alone. */
  name: string;
  text: string;
}

export type Reader = (report: ReportFile, context: ReportContext) => Reading;

export const CUT_SHORT = 'the report is cut short';
export const UNFINISHED = 'The run ended before this test did.';

export function unreadable(problem: string): Reading {
  return { readable: false, results: [], problem };
}

export function failed(message: string | undefined, { unreached = false } = {}): TestOutcome {
  return { status: 'failed', message, ...(unreached && { unreached }) };
}
