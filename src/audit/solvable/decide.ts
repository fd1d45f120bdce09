import { firstFew } from '../../common/text.ts';
import type { Entry } from './ledger.ts';
import type { Cause, Solvable } from './record.ts';

type Finding = Solvable['findings'][number];

/** What an instance demands now. */
export interface Demands {
  graded: readonly string[];
  /** The repositories that the reference changes. */
  changed: readonly string[];
}

/** False where a test is graded now that the trial's run did not grade, and the trial did not pass. */
export function canBeScored({ passed, failed }: Entry, graded: readonly string[]): boolean {
  const known = new Set([...passed, ...failed]);
  return graded.every((test) => known.has(test));
}

export function failingNow({ passed }: Entry, graded: readonly string[]): string[] {
  const passing = new Set(passed);
  return graded.filter((test) => !passing.has(test));
}

/** The tests that no cause accounts for. */
export function uncovered(tests: readonly string[], causes: readonly Pick<Cause, 'tests'>[]): string[] {
  const covered = new Set(causes.flatMap((cause) => cause.tests));
  return tests.filter((test) => !covered.has(test));
}

/** Leaves out what is said of tests that have since been waived. */
function causesNow(entry: Entry, graded: readonly string[]): Cause[] {
  const failing = new Set(failingNow(entry, graded));
  return entry.causes
    .map((cause) => ({ ...cause, tests: cause.tests.filter((test) => failing.has(test)) }))
    .filter(({ tests }) => tests.length > 0);
}

function findingsOn(entry: Entry, { graded, changed }: Demands): Finding[] {
  const { trial, touched, confirmed } = entry;
  const note = (kind: Finding['kind'], text: string): Finding => ({ kind, severity: 'note', text, trial });
  const failing = failingNow(entry, graded);
  if (failing.length === 0) {
    if (!confirmed)
      return [note('unconfirmed', `${trial} passes the tests that are graded now. Give its run again to confirm it.`)];
    const text = `${trial} resolved the task in ${touched.join(', ')} alone, and the reference changes ${changed.join(', ')}. That is evidence against its being joint.`;
    return touched.length < changed.length ? [note('fewer-repositories', text)] : [];
  }
  const faults = causesNow(entry, graded).flatMap((cause): Finding[] => {
    if (cause.verdict !== 'unfair') return [];
    const { tests, reviewer, reason, sentence, waive } = cause;
    const mends = [sentence && `adding "${sentence}"`, waive && 'a waiver'].filter(Boolean).join(', or ');
    const text = `${trial} fails ${firstFew(tests)} unfairly, says ${reviewer}: ${reason}${mends && ` It suggests ${mends}.`}`;
    return [{ kind: 'unfair', severity: 'fault', text, trial, tests }];
  });
  const open = uncovered(failing, entry.causes);
  if (open.length === 0) return faults;
  return [...faults, note('unreviewed', `${trial} fails ${firstFew(open)}, which nobody has reviewed.`)];
}

/** The first that applies of `unfair`, `solved` and `reviewed`, or else no answer. */
export function decide(entries: readonly Entry[], demands: Demands): Solvable {
  const { graded } = demands;
  const counted = entries.filter((entry) => canBeScored(entry, graded));
  const findings = counted.flatMap((entry) => findingsOn(entry, demands));
  const trials = counted.map((entry) => ({
    trial: entry.trial,
    agent: entry.agent,
    resolved: entry.confirmed && failingNow(entry, graded).length === 0,
    causes: causesNow(entry, graded),
  }));
  const found = (kind: Finding['kind']): boolean => findings.some((finding) => finding.kind === kind);
  const answer = (ok: Solvable['ok'], basis: Solvable['basis']): Solvable => ({ ok, basis, findings, trials });
  if (found('unfair')) return answer(false, 'unfair');
  if (trials.some(({ resolved }) => resolved)) return answer(true, 'solved');
  if (trials.length === 0) return answer(null, 'untried');
  return found('unreviewed') || found('unconfirmed') ? answer(null, 'unreviewed') : answer(true, 'reviewed');
}
