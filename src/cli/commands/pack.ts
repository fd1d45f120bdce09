import type { Command } from 'commander';
import { type ExecutionFlags, listed, withExecutionFlags } from '../options.ts';

export interface PackFlags extends ExecutionFlags {
  name: string;
  tag: string;
  out: string;
  environments?: boolean;
  audited?: boolean;
  id?: string[];
  category?: string[];
  language?: string[];
}

const EXAMPLES = `
Examples:
  lockstep pack my-instances --name wires --tag 1.0 --out wires-1.0.pack
  lockstep run wires-1.0.pack --agent reference --out runs/check`;

export function register(program: Command): void {
  withExecutionFlags(
    program
      .command('pack')
      .description('write verified instances as one file that anyone can run')
      .argument('<path...>', 'instances, folders that hold instances, packs, lockstep:core or lockstep:full')
      .requiredOption('--name <name>', "the benchmark's name")
      .requiredOption('--tag <version>', 'its version')
      .requiredOption('--out <file>', 'the file to write')
      .option('--environments', 'also hold the built environments, so that no setup is run')
      .option('--audited', 'only instances that have passed `audit`')
      .option('--id <id>', 'only instances with this id, which may be a glob (repeatable)', listed)
      .option('--category <category>', 'only instances of this category (repeatable)', listed)
      .option('--language <language>', 'only instances that change code in this language (repeatable)', listed),
  )
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], flags: PackFlags) => (await import('../actions/pack.ts')).pack(paths, flags));
}
