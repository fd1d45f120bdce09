import { firstFew, oneLine } from '../../common/text.ts';
import type { Solvable } from './record.ts';

const LONGEST_QUOTE = 300;

export function tallyOf({ trials }: Solvable): string {
  return `${trials.filter(({ resolved }) => resolved).length}/${trials.length}`;
}

/** The findings, and then where each fair failure was traced to, a line each. */
export function remarksOnSolvable({ findings, trials, unchecked }: Solvable): string[] {
  const traces = trials.flatMap(({ trial, causes }) =>
    causes.flatMap((cause) => {
      if (cause.verdict === 'unfair') return [];
      const source = cause.verdict === 'stated' ? 'the task' : cause.file;
      const quote = oneLine(cause.quote, LONGEST_QUOTE);
      return `fair: ${trial} fails ${firstFew(cause.tests)}, which ${cause.reviewer} traces to ${source}: "${quote}"`;
    }),
  );
  return [
    ...findings.map(({ severity, text }) => `${severity}: ${text}`),
    ...(unchecked ? [`not checked: ${unchecked}`] : []),
    ...traces,
  ];
}
