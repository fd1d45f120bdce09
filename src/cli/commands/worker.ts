import type { Command } from 'commander';
import { type ExecutionFlags, withClusterFlags, withExecutionFlags } from '../options.ts';

export function register(program: Command): void {
  const command = program.command('worker').description("run a cluster's jobs on this machine, until it is stopped");
  withClusterFlags(withExecutionFlags(command))
    .addHelpText('after', '\nExample:\n  lockstep worker --temporal head:7233 --store s3://lockstep --sandbox docker')
    .action(async (flags: ExecutionFlags) => (await import('../actions/worker.ts')).worker(flags));
}
