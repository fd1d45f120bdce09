import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { ask } from '../../attempt/outside/client.ts';
import { CappedLog } from '../../sandbox/capped-log.ts';
import { packageVersion } from '../../store/package.ts';
import type { TurnFlags } from '../commands/turn.ts';
import { note } from '../terminal.ts';
import { turnOf } from './turn.ts';

const DEFAULT_SECONDS = 120;
const OUTPUT_BYTES = 32 * 1024;

const INSTRUCTIONS =
  'Your work is in a sandbox that only the tool `exec` reaches. Begin with the command `cat "$LOCKSTEP_PROMPT"`, ' +
  'which shows the task. When you are done, hand the work in with `submit` on your last call.';

const inputSchema = z.object({
  command: z.string().describe('A shell command.'),
  timeout: z.number().positive().optional().describe(`Seconds. The default is ${DEFAULT_SECONDS}.`),
  submit: z
    .boolean()
    .optional()
    .describe('Hand the work in if this command succeeds. That ends the turn, and cannot be undone.'),
});

export async function mcp(flags: TurnFlags): Promise<void> {
  const id = turnOf(flags);
  // This does not take the turn: an editor starts its servers long before anybody asks it for work.
  await ask(id, { do: 'describe' });
  serveStdio(() => serverFor(id), { onerror: (error) => note(error.message) });
}

function serverFor(id: string): McpServer {
  const server = new McpServer({ name: 'lockstep', version: packageVersion() }, { instructions: INSTRUCTIONS });
  const description =
    'Runs a command in a new shell at the root of the workspace, with no terminal and no input. What it puts in the ' +
    'background lives on. The middle of long output is left out. `cat "$LOCKSTEP_PROMPT"` shows the task.';
  server.registerTool('exec', { description, inputSchema }, (input, { mcpReq }) => exec(id, input, mcpReq.signal));
  server.registerPrompt('task', { description: 'What this turn asks of you' }, async () => {
    const { prompt } = await ask(id, { do: 'prompt' });
    const text = `${prompt.trimEnd()}\n\n${INSTRUCTIONS}`;
    return { messages: [{ role: 'user', content: { type: 'text', text } }] };
  });
  return server;
}

async function exec(
  id: string,
  { command, timeout = DEFAULT_SECONDS, submit }: z.output<typeof inputSchema>,
  signal: AbortSignal,
): Promise<CallToolResult> {
  const log = new CappedLog(OUTPUT_BYTES);
  const { exitCode } = await ask(
    id,
    { do: 'exec', command: Buffer.from(command).toString('base64'), timeoutSeconds: timeout },
    { onOutput: (chunk) => log.add(chunk), signal },
  );
  const lines = [
    log.toString().trimEnd(),
    exitCode === null ? `[Stopped after ${timeout} seconds]` : `[Exit status ${exitCode}]`,
  ];
  if (submit && exitCode === 0) await ask(id, { do: 'submit' });
  if (submit) lines.push(exitCode === 0 ? '[The work is handed in]' : '[The work was not handed in]');
  return { content: [{ type: 'text', text: lines.filter(Boolean).join('\n') }] };
}
