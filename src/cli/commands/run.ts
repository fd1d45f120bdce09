import type { Command } from 'commander';
import { type ExecutionFlags, positiveInteger, withExecutionFlags } from '../options.ts';

export interface RunFlags extends ExecutionFlags {
  agent: string;
  agentCommand?: string;
  label?: string;
  attempts: number;
  out: string;
}

export function register(program: Command): void {
  const command = program
    .command('run')
    .description('run an agent on instances, and grade what it leaves')
    .argument('<path...>', 'instances, or folders that hold instances')
    .requiredOption('--agent <name>', 'reference, none or command')
    .option(
      '--agent-command <shell>',
      'for --agent command: runs in $WORKSPACE, with the task in the file $LOCKSTEP_TASK',
    )
    .option('--label <name>', "the agent's name in results")
    .option('--attempts <k>', 'trials for each instance', positiveInteger, 1)
    .requiredOption('--out <run>', "the run's folder; an unfinished one is resumed");
  withExecutionFlags(command)
    .addHelpText('after', '\nExample:\n  lockstep run my-instances --agent reference --out runs/reference')
    .action(async (paths: string[], flags: RunFlags) => (await import('../actions/run.ts')).run(paths, flags));
}
