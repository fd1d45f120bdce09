import { isKept, type Verification } from '../../instance/verification.ts';
import { table } from '../terminal.ts';

const MAX_FLAKY_SHOWN = 5;

/** The verdict, the matrix of cells, and why. */
export function formatVerification(verification: Verification): string {
  const { id, verdict, reason, flaky, warnings } = verification;
  const outcome = isKept(verdict) ? 'kept' : 'discarded';
  const lines = [
    matrixOf(verification),
    reason,
    ...flaky.slice(0, MAX_FLAKY_SHOWN).map((test) => `Flaky, and used for nothing: ${test}`),
    flaky.length > MAX_FLAKY_SHOWN ? `${flaky.length - MAX_FLAKY_SHOWN} more are flaky.` : '',
    ...Object.entries(verification.waived ?? {}).map(([test, why]) => `Waived: ${test} (${why.trim()})`),
    ...verification.challenges
      .filter(({ solved }) => !solved)
      .map(({ agent, repo }) => `Challenged: ${agent} found no solution in ${repo} alone.`),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  const body = lines.filter(Boolean).join('\n').replace(/^/gm, '  ');
  return `${id}: ${verdict}${verdict === 'error' ? '' : ` (${outcome})`}\n${body}`;
}

function matrixOf({ cells, changed, tests }: Verification): string {
  if (cells.length < 2) return '';
  const total = (role: string): number => Object.values(tests).filter((test) => test.role === role).length;
  const rows = cells
    .toSorted((a, b) => a.patched.length - b.patched.length)
    .map(({ patched, targetsPassed, guardsPassed, solves, faults }) => [
      ...changed.map((repo) => (patched.includes(repo) ? 'patched' : '-')),
      `${targetsPassed}/${total('target')}`,
      `${guardsPassed}/${total('guard')}`,
      solves ? 'yes' : 'no',
      faults.length > 2 ? `${faults[0]}; and ${faults.length - 1} more faults` : faults.join('; '),
    ]);
  return table([[...changed, 'targets', 'guards', 'solved'], ...rows]);
}
