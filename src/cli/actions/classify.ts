import { classifyRun } from '../../classify/stored-run.ts';
import { EXIT } from '../../instance/errors.ts';
import { FAILURE_MODES } from '../../instance/failure.ts';
import type { Run } from '../../instance/run.ts';
import type { Trial } from '../../instance/trial.ts';
import { summarize } from '../../run/summary.ts';
import { RunFolder } from '../../store/run-folder.ts';
import type { ClassifyFlags } from '../commands/classify.ts';
import { executorFor } from '../execution.ts';
import { describeTrial } from '../print/run.ts';
import { note, print, printJson, status, table } from '../terminal.ts';

/** Swapped patches must run where the trial's own did. */
function sandboxOf({ instances }: Run): ClassifyFlags['sandbox'] {
  const [only, another] = new Set(instances.flatMap(({ sandbox }) => sandbox ?? []));
  return only && !another ? only : 'auto';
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

export async function classify(dir: string, flags: ClassifyFlags): Promise<void> {
  const folder = new RunFolder(dir);
  const run = await folder.readRun();
  const model =
    flags.model === undefined ? undefined : await (await import('../../model/client.ts')).checkedClient(flags.model);
  const executor = await executorFor({ ...flags, sandbox: flags.sandbox === 'auto' ? sandboxOf(run) : flags.sandbox });
  const onTrial = (trial: Trial): void => (trial.status === 'error' ? note : status)(describeTrial(trial));
  const { trials, unclassified } = await classifyRun(folder, { ...flags, executor, model, onTrial });
  status('');
  for (const { trial, reason } of unclassified) note(`${trial} is left as it was: ${reason}`);
  const summary = summarize(trials);
  if (unclassified.length + summary.errors > 0) process.exitCode = EXIT.infrastructure;
  if (flags.json) printJson({ summary, trials, skipped: run.skipped, unclassified });
  else printFailures(trials);
}
