import type { Command } from 'commander';
import { type TurnFlags, turnOption } from './turn.ts';

export function register(program: Command): void {
  program
    .command('mcp')
    .description('serve a turn to an MCP client, on standard input and output')
    .addOption(turnOption())
    .action(async (flags: TurnFlags) => (await import('../actions/mcp.ts')).mcp(flags));
}
