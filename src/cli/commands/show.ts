import type { Command } from 'commander';
import { print, printJson } from '../terminal.ts';

const EXAMPLES = `
Examples:
  lockstep show runs/a                 list the trials
  lockstep show runs/a cookie-list     an instance's name will do where it has one trial`;

async function show(run: string, name: string | undefined, flags: { full?: boolean; json?: boolean }): Promise<void> {
  if (name === undefined) {
    const { printReport } = await import('../print-report.ts');
    await printReport([run], { trials: true, format: flags.json ? 'json' : 'table' });
    return;
  }
  const { RunFolder } = await import('../../store/run-folder.ts');
  const { findTrial, readShownTrial, trialText } = await import('../../report/show.ts');
  const folder = new RunFolder(run);
  const trial = await folder.readTrial(findTrial((await folder.readRun()).trials, name));
  const shown = await readShownTrial(folder, trial, Boolean(flags.full || flags.json));
  if (flags.json) printJson({ format: 1, ...shown });
  else print(trialText(shown));
}

export function register(program: Command): void {
  program
    .command('show')
    .description('one trial: its evidence, failing tests, diffs and trajectory')
    .argument('<run>', 'a folder written by run or grade')
    .argument('[trial]', "a trial's id, or enough of it")
    .option('--full', 'shorten nothing')
    .option('--json', 'print one JSON document')
    .addHelpText('after', EXAMPLES)
    .action(show);
}
