import { type Command, Option } from 'commander';
import { type ExecutionFlags, positiveInteger, withExecutionFlags } from '../options.ts';

export interface VerifyFlags extends ExecutionFlags {
  repeat: number;
  rule: 'lockstep' | 'crossswe';
}

export function register(program: Command): void {
  const command = program
    .command('verify')
    .description("check that an instance needs every repository's change")
    .argument('<path...>', 'instances, or folders that hold instances')
    .option('--repeat <n>', 'runs of each cell', positiveInteger, 3)
    .addOption(
      new Option('--rule <rule>', 'crossswe only asks that no single patch suffices')
        .choices(['lockstep', 'crossswe'])
        .default('lockstep'),
    );
  withExecutionFlags(command)
    .addHelpText('after', '\nExample:\n  lockstep verify my-instances --repeat 5')
    .action(async (paths: string[], flags: VerifyFlags) => (await import('../actions/verify.ts')).verify(paths, flags));
}
