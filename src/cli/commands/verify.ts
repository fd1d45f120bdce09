import { type Command, Option } from 'commander';
import { type AgentFlags, withAgentFlags } from '../agent-options.ts';
import { type ExecutionFlags, positiveInteger, withClusterFlags, withExecutionFlags } from '../options.ts';

export interface VerifyFlags extends ExecutionFlags, AgentFlags {
  challenge?: boolean;
  repeat: number;
  screen?: boolean;
  rule: 'lockstep' | 'crossswe';
}

export function register(program: Command): void {
  const command = program
    .command('verify')
    .description("check that an instance needs every repository's change")
    .argument('<path...>', 'instances, folders that hold instances, packs, lockstep:core or lockstep:full')
    .option('--repeat <n>', 'runs of each cell', positiveInteger, 3)
    .option('--screen', 'reject on one run of each cell, and repeat only for instances that pass that')
    .addOption(
      new Option('--rule <rule>', 'crossswe only asks that no single patch suffices')
        .choices(['lockstep', 'crossswe'])
        .default('lockstep'),
    );
  withClusterFlags(withExecutionFlags(command))
    .optionsGroup('Challenge:')
    .option('--challenge', 'let an agent try to solve each kept instance in one repository, with the tests in view');
  withAgentFlags(command, { required: false })
    .addHelpText(
      'after',
      '\nExamples:\n  lockstep verify my-instances --repeat 5\n  lockstep verify my-instances --challenge --agent builtin --model openai/gpt-6.1-sol',
    )
    .action(async (paths: string[], flags: VerifyFlags) => (await import('../actions/verify.ts')).verify(paths, flags));
}
