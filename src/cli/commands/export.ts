import type { Command } from 'commander';
import { registerSft } from './export/sft.ts';

export function register(program: Command): void {
  const command = program.command('export').description('write instances or runs in the formats of other tools');
  registerSft(command);
}
