import * as job from '../../api/classify.ts';
import { EXIT } from '../../instance/errors.ts';
import { FAILURE_MODES } from '../../instance/failure.ts';
import type { Trial } from '../../instance/trial.ts';
import { reviewerOptionsOf } from '../agent-options.ts';
import type { ClassifyFlags } from '../commands/classify.ts';
import { optionsOf } from '../execution.ts';
import { describeTrial } from '../print/run.ts';
import { note, print, printJson, status, table } from '../terminal.ts';

export async function classify(dir: string, flags: ClassifyFlags): Promise<void> {
  const onTrial = (trial: Trial): void => (trial.status === 'error' ? note : status)(describeTrial(trial));
  const result = await job.classify(dir, { ...(await optionsOf(flags)), reviewer: reviewerOptionsOf(flags), onTrial });
  const { summary, trials, unclassified } = result;
  for (const { trial, reason } of unclassified) note(`${trial} is left as it was: ${reason}`);
  if (unclassified.length + summary.errors > 0) process.exitCode = EXIT.infrastructure;
  if (flags.json) printJson(result);
  else printFailures(trials);
}

function printFailures(trials: readonly Trial[]): void {
  for (const trial of trials) {
    if (!trial.failure) continue;
    const { basis, blame, evidence } = trial.failure;
    print(`${describeTrial(trial)} (${basis})${blame.length > 0 ? `, blame ${blame.join(' and ')}` : ''}`);
    for (const { text } of evidence) print(`  ${text}`);
  }
  const counts = FAILURE_MODES.map((mode) => [
    mode,
    String(trials.filter(({ failure }) => failure?.mode === mode).length),
  ]);
  print(
    trials.some(({ failure }) => failure) ? `\n${table([['mode', 'trials'], ...counts])}` : 'No trial is unresolved.',
  );
}
