import type { Command } from 'commander';

export interface CleanFlags {
  images?: boolean;
  cache?: boolean;
  json?: boolean;
}

export function register(program: Command): void {
  program
    .command('clean')
    .description('remove what killed Lockstep processes left behind')
    .option('--images', 'also remove the images that Lockstep built')
    .option('--cache', 'also empty the cache: mirrors, checkouts, environments and evaluations')
    .option('--json', 'print one JSON document')
    .action(async (flags: CleanFlags) => (await import('../actions/clean.ts')).clean(flags));
}
