import type { Command } from 'commander';

export function register(program: Command): void {
  program
    .command('doctor')
    .description('say what this machine can run, and how to get the rest')
    .option('--json', 'print one JSON document')
    .action(async (flags: { json?: boolean }) => (await import('../actions/doctor.ts')).doctor(flags));
}
