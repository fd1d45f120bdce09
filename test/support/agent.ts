import { readFileSync } from 'node:fs';
import path from 'node:path';
import { lockstep } from './command.ts';
import { folder } from './files.ts';
import { LOCAL } from './instance.ts';

/** Solves an instance from `instanceFolder`. */
export const SOLVE = 'echo new >lib/state; echo new >app/state';

/** A model call, as an agent's command makes it. */
export const CALL = `curl -sS "$OPENAI_BASE_URL/chat/completions" -H "Authorization: Bearer $OPENAI_API_KEY" -d '{"messages":[]}'`;

/** A scripted reply that has the builtin agent run a command. */
export const bash = (command, rest = {}) => ({ tools: [{ name: 'bash', args: { command, ...rest } }] });

export const commandAgent = (command) => ['--agent', 'command', '--agent-command', command];

/** Runs `lockstep run`. `read` gives a file of a trial's folder, by default the first's. */
export async function runAgent(instance, flags, { env, out = folder(), sandbox = LOCAL } = {}) {
  const result = await lockstep(['run', instance, ...flags, ...sandbox, '--out', out, '--json'], { env });
  const [trial] = result.json?.trials ?? [];
  const read = (name, { id } = trial) => readFileSync(path.join(out, 'trials', id, name), 'utf8');
  return { ...result, out, trial, read };
}
