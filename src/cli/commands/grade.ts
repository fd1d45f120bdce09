import type { Command } from 'commander';
import { type ExecutionFlags, repeated, withClusterFlags, withExecutionFlags } from '../options.ts';

export interface GradeFlags extends ExecutionFlags {
  instances: string[];
  out: string;
  skipUnknown?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('grade')
    .description('grade patches that were made elsewhere')
    .argument('<predictions>', 'JSON Lines with instance_id, model_name_or_path and model_patch')
    .requiredOption(
      '--instances <path>',
      'an instance, a folder that holds instances, or a pack (repeatable)',
      repeated,
    )
    .requiredOption('--out <run>', "the run's folder; an unfinished one is resumed")
    .option('--skip-unknown', 'leave out predictions for instances that were not given');
  withClusterFlags(withExecutionFlags(command))
    .addHelpText('after', '\nExample:\n  lockstep grade predictions.jsonl --instances my-instances --out runs/mine')
    .action(async (file: string, flags: GradeFlags) => (await import('../actions/grade.ts')).grade(file, flags));
}
