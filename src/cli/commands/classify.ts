import type { Command } from 'commander';
import { type ExecutionFlags, repeated, withExecutionFlags } from '../options.ts';

export interface ClassifyFlags extends ExecutionFlags {
  model?: string;
  instances?: string[];
}

export function register(program: Command): void {
  const command = program
    .command('classify')
    .description("find each failure's mode, blame and evidence again")
    .argument('<run>', "a run's folder")
    .option('--model <name>', 'let this PROVIDER/NAME judge what execution leaves open')
    .option('--instances <path>', 'where the instances are now, if they have moved (repeatable)', repeated);
  withExecutionFlags(command)
    .addHelpText(
      'after',
      '\nExamples:\n  lockstep classify runs/mine\n  lockstep classify runs/mine --model openai/gpt-6.1-sol --json',
    )
    .action(async (run: string, flags: ClassifyFlags) => (await import('../actions/classify.ts')).classify(run, flags));
}
