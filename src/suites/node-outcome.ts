import type { TestOutcome } from '../instance/evaluation.ts';
import { failed } from './result.ts';

export interface NodeVerdict {
  ok: boolean;
  skip: boolean;
  /** A `describe`, which has no body to pass. */
  suite: boolean;
  wholeFile: boolean;
  failureType?: string;
  message?: string;
}

/**
 * What node:test says of a test itself. One that failed only through its subtests has passed: were it to stand for
 * them all, two unrelated subtests would make it a test that needs two repositories.
 */
export function nodeOutcome(verdict: NodeVerdict): TestOutcome | undefined {
  const { ok, skip, suite, wholeFile, failureType, message } = verdict;
  if (skip) return suite ? undefined : { status: 'skipped' };
  if (ok) return suite ? undefined : { status: 'passed' };
  if (failureType === 'subtestsFailed') return suite || wholeFile ? undefined : { status: 'passed' };
  return failed(message, { unreached: suite || wholeFile || neverRan(failureType, message) });
}

export function neverRan(failureType: string | undefined, message = ''): boolean {
  return (
    failureType === 'cancelledByParent' || (failureType === 'hookFailed' && !/\bafter(?:Each)? hook/.test(message))
  );
}
