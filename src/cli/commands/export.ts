import type { Command } from 'commander';
import { registerInstanceExports } from './export/instances.ts';
import { registerSft } from './export/sft.ts';

export function register(program: Command): void {
  const command = program.command('export').description('write instances or runs in the formats of other tools');
  registerInstanceExports(command);
  registerSft(command);
}
