import { type ToolSet, tool } from 'ai';
import { z } from 'zod';
import type { Session } from '../sandbox/sandbox.ts';
import { quote } from '../sandbox/shell-words.ts';
import { askAbout } from './service-command.ts';

const DEFAULT_SECONDS = 120;
const LONGEST_SECONDS = 3600;
const OUTPUT_CHARACTERS = 16_000;

export interface Toolbox {
  session: Session;
  /** The names of the services. */
  services: readonly string[];
  env: Record<string, string>;
  /** Aborted when the turn is over. */
  stop: AbortSignal;
}

const bashInput = z.object({
  command: z.string(),
  timeout: z.number().positive().optional().describe(`Seconds. The default is ${DEFAULT_SECONDS}.`),
});
const serviceInput = z.object({ name: z.string(), action: z.enum(['restart', 'log']) });

/** What the model is shown. The loop runs them itself, with `useTool`, so that a failure of the sandbox stays one. */
export function toolsOf({ services }: Toolbox): ToolSet {
  const bash = tool({
    description:
      'Runs a command in a new shell at the root of the workspace, with no terminal and no input. ' +
      'What it puts in the background lives on. The middle of long output is left out.',
    inputSchema: bashInput,
  });
  const service = tool({
    description: `Restarts a service so that it runs your edits, or shows its log. Services: ${services.join(', ')}.`,
    inputSchema: serviceInput,
  });
  return services.length > 0 ? { bash, service } : { bash };
}

export function useTool(toolbox: Toolbox, name: string, input: unknown): Promise<string> {
  return name === 'bash' ? runCommand(toolbox, bashInput.parse(input)) : useService(toolbox, serviceInput.parse(input));
}

/** Keeps the start and the end, where commands say what they are doing and how it went. */
export function shortenOutput(output: string, limit: number): string {
  if (output.length <= limit) return output;
  const notice = '[The middle is left out. To read it, send the output to a file and use grep or sed.]';
  // Providers refuse half of a surrogate pair.
  return Buffer.from(`${output.slice(0, limit / 2)}\n${notice}\n${output.slice(-limit / 2)}`).toString();
}

async function runCommand(
  { session, env, stop }: Toolbox,
  { command, timeout }: z.output<typeof bashInput>,
): Promise<string> {
  const timeoutSeconds = Math.min(timeout ?? DEFAULT_SECONDS, LONGEST_SECONDS);
  // In a file, since an argument holds only 128 kB and commands write whole files.
  await session.write(session.scratch, [{ path: 'step.sh', content: Buffer.from(command) }]);
  const script = `exec "$(command -v bash || echo sh)" ${quote(`${session.scratch}/step.sh`)}`;
  const quiet = { PAGER: 'cat', GIT_PAGER: 'cat', NO_COLOR: '1', ...env };
  const { log, exitCode, timedOut } = await session.exec(script, {
    timeoutSeconds,
    env: quiet,
    keepBackground: true,
    stop,
  });
  const ending = timedOut ? `[Stopped after ${timeoutSeconds} seconds]` : `[Exit status ${exitCode}]`;
  return `${shortenOutput(log.trimEnd(), OUTPUT_CHARACTERS)}\n${ending}`.trimStart();
}

async function useService({ session }: Toolbox, { name, action }: z.output<typeof serviceInput>): Promise<string> {
  return shortenOutput((await askAbout(session.services, action, name)).text, OUTPUT_CHARACTERS);
}
