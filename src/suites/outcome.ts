import { stripVTControlCharacters } from 'node:util';
import type { TestOutcome } from '../instance/evaluation.ts';

const HEAD = 2500;
const TAIL = 1500;
const RUNTIME_FRAME = /^(?:at )?(?:[^(]{0,200}\()?node:[\w/]+:\d+:\d+\)?$/;

/** Both ends are kept: JavaScript names the error first, and Python last. */
export function tidyMessage(message: string): string {
  const text = stripVTControlCharacters(message)
    .split('\n')
    .filter((line) => !RUNTIME_FRAME.test(line.trim()))
    .join('\n')
    .trim();
  return text.length <= HEAD + TAIL ? text : `${text.slice(0, HEAD)}\n[...]\n${text.slice(-TAIL)}`;
}

const SEVERITY = { passed: 0, skipped: 2, failed: 4 };

/** A failure that ran says more than one that was never reached. */
function severity({ status, unreached }: TestOutcome): number {
  return SEVERITY[status] + (unreached ? 0 : 1);
}

/** The same answer in either order. */
export function worse(a: TestOutcome, b: TestOutcome): TestOutcome {
  if (severity(a) !== severity(b)) return severity(a) > severity(b) ? a : b;
  return (a.message ?? '') >= (b.message ?? '') ? a : b;
}
