import type { TestOutcome } from '../instance/evaluation.ts';

export interface ReportContext {
  suite: string;
  /** Absolute, as the runner saw them. Ids hold paths relative to `dir`, so they are the same in every sandbox. */
  dir: string;
  workspace: string;
}

export interface ParsedReport {
  /** False when the file is no report of this format at all. */
  readable: boolean;
  /** By test id. */
  tests: Record<string, TestOutcome>;
  /** Why it is unreadable, or what is wrong with a readable one: cut short, a broken plan. */
  problem?: string;
  cutShort?: true;
  /** The id of the last test of a report that is cut short. */
  lastTest?: string;
  /** In a folder of reports, those that are unreadable, each with the reason. */
  unloaded?: Record<string, string>;
}
