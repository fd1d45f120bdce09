import type { Command } from 'commander';

const EXAMPLES = `
Examples:
  lockstep show runs/a                 list the trials
  lockstep show runs/a cookie-list     an instance's name will do where it has one trial`;

export function register(program: Command): void {
  program
    .command('show')
    .description('one trial: its evidence, failing tests, diffs and trajectory')
    .argument('<run>', 'a folder written by run or grade')
    .argument('[trial]', "a trial's id, or enough of it")
    .option('--full', 'shorten nothing')
    .option('--json', 'print one JSON document')
    .addHelpText('after', EXAMPLES)
    .action(async (run, trial, flags) => (await import('../actions/show.ts')).show(run, trial, flags));
}
