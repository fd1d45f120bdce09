import { lastLines } from '../common/text.ts';
import type { Evaluation } from '../instance/evaluation.ts';

export interface Fault {
  summary: string;
  detail: string;
  /** With all patches, it makes the reference broken. */
  breaking: boolean;
  /** The suite that it is confined to. */
  suite?: string;
}

/** What went wrong in an evaluation, other than tests. */
export function faultsOf({ invalidPatches, builds, services, suites }: Evaluation): Fault[] {
  return [
    ...invalidPatches.map(({ repo, message }) => fault(`a patch for ${repo} does not apply`, message)),
    ...builds
      .filter(({ ok }) => !ok)
      .map((build) => fault(`the build of ${build.repo} ${shortageOf(build) ?? 'failed'}`, build.log)),
    ...services
      .filter(({ ok }) => !ok)
      .map(({ name, problem, log }) => fault(`the service ${name} failed`, `${log}\n${problem}`)),
    ...suites.flatMap(suiteFault),
  ];
}

function fault(summary: string, log: string): Fault {
  return { summary, detail: lastLines(log, 12), breaking: true };
}

function shortageOf({ timedOut, outOfMemory }: Evaluation['builds' | 'suites'][number]): string | undefined {
  return timedOut ? 'timed out' : outOfMemory && 'ran out of memory';
}

function suiteFault(suite: Evaluation['suites'][number]): Fault[] {
  const { name, reported, timedOut, cutShort, lastTest, problem, log } = suite;
  const shortage = shortageOf(suite);
  const own = (what: string, breaking = true): Fault[] => [
    { ...fault(`the suite ${name} ${what}`, `${log.trimEnd()}\n${problem ?? ''}`), breaking, suite: name },
  ];
  if (!reported) return own(`${shortage ? `${shortage} and ` : ''}gave no report`);
  if (timedOut || cutShort || lastTest) {
    return own(`${shortage ?? 'stopped'} before its end${lastTest ? `; the last test was ${lastTest}` : ''}`);
  }
  return problem ? own('reported only in part', false) : [];
}
