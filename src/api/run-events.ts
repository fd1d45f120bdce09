import { isScored, type Trial } from '../instance/trial.ts';
import { dollars } from '../report/numbers.ts';
import type { RunEvents } from '../run/run.ts';
import type { GradeOptions } from './options.ts';

/** Keeps a running count of a run's trials, as its line of progress. */
export function eventsOf({ onNotice, onProgress, onTrial }: GradeOptions): RunEvents {
  const counts = { total: 0, done: 0, started: 0, slots: 1, resolved: 0, spent: 0 };
  const draw = (): void => {
    const { total, done, started, slots, resolved, spent } = counts;
    const spending = spent > 0 ? `, ${dollars(spent)} spent` : '';
    onProgress?.(`${done}/${total} done, ${Math.min(started, slots)} running, ${resolved} resolved${spending}`);
  };
  const countIn = (trial: Trial): void => {
    if (trial.status !== 'pending') counts.done++;
    if (trial.status === 'resolved') counts.resolved++;
  };
  return {
    onNotice,
    onVerifying: ({ id }, done, total) => {
      if (done === 0) onNotice?.(`Verifying ${id} first.`);
      onProgress?.(`${id}: ${done}/${total} evaluations`);
    },
    onSpent: (usd) => {
      counts.spent = usd;
      draw();
    },
    onPlanned: (trials, concurrency) => {
      counts.slots = concurrency;
      counts.total = trials.length;
      trials.filter(isScored).forEach(countIn);
      if (counts.done > 0) onNotice?.(`Resuming: ${counts.done} of ${counts.total} trials are done already.`);
    },
    onTrialStarted: () => {
      counts.started++;
      draw();
    },
    onTrialEnded: (trial) => {
      counts.started--;
      countIn(trial);
      onTrial?.(trial);
      draw();
    },
  };
}
