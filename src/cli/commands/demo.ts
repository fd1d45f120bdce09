import type { Command } from 'commander';
import { type SharedFlags, withSharedFlags } from '../options.ts';

export interface DemoFlags extends SharedFlags {
  all?: boolean;
  out?: string;
}

export function register(program: Command): void {
  const command = program
    .command('demo')
    .description('verify, run, classify and report on bundled instances: no Docker, key or network')
    .option('--all', 'take every bundled instance that this machine can run, not just a few quick ones')
    .option('--out <dir>', 'a new folder for the instances, the run and the report (default: a temporary one)');
  withSharedFlags(command).action(async (flags: DemoFlags) => (await import('../actions/demo.ts')).demo(flags));
}
