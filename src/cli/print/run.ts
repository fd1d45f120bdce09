import { EXIT } from '../../instance/errors.ts';
import { isScored, type Trial } from '../../instance/trial.ts';
import type { RunEvents, RunResult } from '../../run/run.ts';
import { note, print, printJson, status, table } from '../terminal.ts';

export function describeTrial(trial: Trial): string {
  const name = `${trial.instance}${trial.side ? ` (${trial.side})` : ''}, ${trial.agent} #${trial.attempt}`;
  if (trial.status === 'error') return `${name}: error, not scored: ${trial.error}`;
  if (trial.status !== 'unresolved') return `${name}: ${trial.status}`;
  const mode = trial.failure ? `, ${trial.failure.mode}` : '';
  return `${name}: unresolved, score ${trial.score?.toFixed(2)}${mode}`;
}

/** A line for each trial as it ends, under a running count. */
export function showProgress(): RunEvents {
  const counts = { total: 0, done: 0, running: 0, resolved: 0 };
  const draw = (): void =>
    status(`${counts.done}/${counts.total} done, ${counts.running} running, ${counts.resolved} resolved`);
  const countIn = (trial: Trial): void => {
    counts.done++;
    if (trial.status === 'resolved') counts.resolved++;
  };
  return {
    onNotice: note,
    onVerifying: ({ id }, done, total) => {
      if (done === 0) note(`Verifying ${id} first.`);
      status(`${id}: ${done}/${total} evaluations`);
    },
    onPlanned: (trials) => {
      counts.total = trials.length;
      trials.filter(isScored).forEach(countIn);
      if (counts.done > 0) note(`Resuming: ${counts.done} of ${counts.total} trials are done already.`);
    },
    onTrialStarted: () => {
      counts.running++;
      draw();
    },
    onTrialEnded: (trial) => {
      counts.running--;
      countIn(trial);
      note(describeTrial(trial));
      draw();
    },
  };
}

/** Prints the result of `run` or `grade`, and sets the exit status. */
export function finishRun({ dir, summary, trials, skipped }: RunResult, json: boolean | undefined): void {
  status('');
  if (summary.errors > 0) process.exitCode = EXIT.infrastructure;
  if (summary.errors + summary.pending > 0)
    note('Some trials are not scored yet. Run the same command again to finish them.');
  if (json) {
    printJson({ summary, trials, skipped });
    return;
  }
  const rows = Object.entries(summary.agents).map(([agent, tally]) => [
    agent,
    tally.passAt1 === null ? '-' : `${(100 * tally.passAt1).toFixed(1)}%`,
    ...[tally.trials, tally.resolved, tally.errors, tally.pending].map(String),
  ]);
  print(
    rows.length > 0
      ? table([['agent', 'Pass@1', 'trials', 'resolved', 'errors', 'pending'], ...rows])
      : 'No trial was run.',
  );
  print(`The run is in ${dir}`);
}
