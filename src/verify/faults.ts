import { lastLines } from '../common/text.ts';
import type { Evaluation } from '../instance/evaluation.ts';

export interface Fault {
  summary: string;
  detail: string;
  /** With all patches, it makes the reference broken. */
  breaking: boolean;
}

/** What went wrong in an evaluation, other than tests. */
export function faultsOf({ invalidPatches, builds, services, suites }: Evaluation): Fault[] {
  const fault = (summary: string, log: string, breaking = true): Fault => ({
    summary,
    detail: lastLines(log, 12),
    breaking,
  });
  return [
    ...invalidPatches.map(({ repo, message }) => fault(`a patch for ${repo} does not apply`, message)),
    ...builds
      .filter(({ ok }) => !ok)
      .map(({ repo, timedOut, log }) => fault(`the build of ${repo} ${timedOut ? 'timed out' : 'failed'}`, log)),
    ...services
      .filter(({ ok }) => !ok)
      .map(({ name, problem, log }) => fault(`the service ${name} failed`, `${log}\n${problem}`)),
    ...suites.flatMap(({ name, reported, timedOut, problem, log }) => {
      if (reported && timedOut) return [fault(`the suite ${name} timed out`, log, false)];
      if (reported)
        return problem ? [fault(`the suite ${name} reported only in part`, `${log}\n${problem}`, false)] : [];
      return [
        fault(`the suite ${name} ${timedOut ? 'timed out and ' : ''}gave no report`, `${log.trimEnd()}\n${problem}`),
      ];
    }),
  ];
}
