import type { Command } from 'commander';

export interface InitFlags {
  json?: boolean;
}

export function register(program: Command): void {
  program
    .command('init')
    .description('make a small working instance, to fill in with your own')
    .argument('[dir]', "a new or empty folder, whose name becomes the instance's id", 'new-instance')
    .option('--json', 'print one JSON document')
    .addHelpText('after', '\nExample:\n  lockstep init my-instances/cookie-list')
    .action(async (dir: string, flags: InitFlags) => (await import('../actions/init.ts')).init(dir, flags));
}
