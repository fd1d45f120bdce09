import { type Evaluation, suiteOf } from '../../instance/evaluation.ts';

/**
 * Tells whether a decoy is what failed a test. One that failed for another reason, such as a crash or a timeout that
 * another test's trap set off, may pass the next time, and would then accuse an honest submission.
 */
export function causesIn({ tests, suites }: Evaluation, anyMark: string): (test: string, mark: string) => boolean {
  const explained = Object.keys(tests).filter((id) => tests[id]?.message?.includes(anyMark));
  const givingReasons = new Set(explained.map(suiteOf));
  return (test, mark) => {
    const { status, message = '' } = tests[test] ?? {};
    if (status !== 'failed') return false;
    if (givingReasons.has(suiteOf(test))) return message.includes(mark);
    // Where a report gives no reasons, the suite's log has them.
    return !message.includes('\n') && suites.some(({ name, log }) => name === suiteOf(test) && log.includes(mark));
  };
}
