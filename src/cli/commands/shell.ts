import type { Command } from 'commander';
import { type ExecutionFlags, withExecutionFlags } from '../options.ts';

export interface ShellFlags extends ExecutionFlags {
  reference?: boolean;
  tests?: boolean;
  command?: string;
}

const EXAMPLES = `
Examples:
  lockstep shell my-instance
  lockstep shell my-instance --reference --tests --command 'cd wire && npm test'`;

export function register(program: Command): void {
  const command = program
    .command('shell')
    .description("open a shell in an instance's environment, as an agent finds it")
    .argument('<instance>', "the instance's folder")
    .option('--reference', 'apply the reference solution')
    .option('--tests', 'lay the hidden tests over the repositories')
    .option('-c, --command <shell>', 'run this and leave, with its exit status');
  withExecutionFlags(command);
  for (const option of command.options)
    option.hidden = ['--json', '--concurrency', '--fresh'].includes(option.long ?? '');
  command
    .addHelpText('after', EXAMPLES)
    .action(async (dir: string, flags: ShellFlags) => (await import('../actions/shell.ts')).shell(dir, flags));
}
