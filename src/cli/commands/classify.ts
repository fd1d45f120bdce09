import type { Command } from 'commander';
import { type ReviewerFlags, withReviewerFlags } from '../agent-options.ts';
import { type ExecutionFlags, repeated, withExecutionFlags } from '../options.ts';

export interface ClassifyFlags extends ExecutionFlags, ReviewerFlags {
  instances?: string[];
}

export function register(program: Command): void {
  const command = program
    .command('classify')
    .description("find each failure's mode, blame and evidence again")
    .argument('<run>', "a run's folder")
    .option('--instances <path>', 'where the instances are now, if they have moved (repeatable)', repeated);
  withReviewerFlags(
    withExecutionFlags(command),
    "let this model judge what execution leaves open; with --agent, it is that agent's model",
  )
    .addHelpText(
      'after',
      '\nExamples:\n  lockstep classify runs/mine\n  lockstep classify runs/mine --model openai/gpt-6.1-sol --json\n  lockstep classify runs/mine --agent outside',
    )
    .action(async (run: string, flags: ClassifyFlags) => (await import('../actions/classify.ts')).classify(run, flags));
}
