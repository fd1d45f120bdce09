import { testId, withPortablePaths } from './ids.ts';
import { tidyMessage } from './outcome.ts';
import type { ParsedReport, ReportContext } from './report.ts';
import { CUT_SHORT, type Reading, type ReportFile } from './result.ts';

/** Where a suite's reports stop early, and which of them tell of a test file that never started. */
export function gapsOf(
  files: readonly ReportFile[],
  readings: readonly Reading[],
  context: ReportContext,
): Pick<ParsedReport, 'cutShort' | 'lastTest' | 'unloaded'> {
  const isCut = ({ readable, problem }: Reading): boolean =>
    problem !== undefined && (readable || problem.endsWith(CUT_SHORT));
  const cut = readings.some(({ readable }) => readable) ? readings.filter(isCut) : [];
  const last = cut.findLast(({ results }) => results.length > 0)?.results.at(-1);
  const unloaded = readings.flatMap((reading, index) => {
    const name = files[index]?.name ?? '';
    if (!name || reading.readable || reading.results.length > 0 || isCut(reading)) return [];
    const problem = (reading.problem ?? '').replace(`${name}: `, '');
    return [[name.replace(/\.out$/, ''), tidyMessage(withPortablePaths(problem, context))] as const];
  });
  return {
    ...(cut.length > 0 && { cutShort: true }),
    ...(last && { lastTest: testId(last, context) }),
    ...(unloaded.length > 0 && { unloaded: Object.fromEntries(unloaded) }),
  };
}
