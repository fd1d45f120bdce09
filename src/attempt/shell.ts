import type { Readable, Writable } from 'node:stream';
import { InfrastructureError } from '../instance/errors.ts';
import { frameSplitter } from '../sandbox/frames.ts';
import type { Session } from '../sandbox/sandbox.ts';
import { quote } from '../sandbox/shell-words.ts';
import { randomId } from '../store/files.ts';

const HELPER_SECONDS = 60;

export interface WindowSize {
  rows: number;
  columns: number;
}

export interface ShellOptions {
  input: Readable;
  /** Gets both of the shell's streams. */
  output: Writable;
  /** In place of an interactive shell. */
  command?: string | undefined;
  /** Given when the user is at a terminal. */
  terminal?: (WindowSize & { type: string }) | undefined;
  env: Record<string, string>;
  signal: AbortSignal;
}

/** Joins the user's streams to a shell in the session, and gives its exit status. */
export async function attachShell(session: Session, options: ShellOptions): Promise<number> {
  const { input, output, env, signal } = options;
  const token = randomId();
  // A channel starts with none of the instance's variables.
  await session.exec(`export -p >${quote(`${session.scratch}/variables`)}`, { timeoutSeconds: HELPER_SECONDS, env });
  const channel = await session.channel(
    `. ${quote(`${session.scratch}/variables`)}; cd "$WORKSPACE"
     { (${shellScript(session, options)}); printf '\\036%s%s\\n' ${token} $?; } 2>&1 | cat`,
  );
  try {
    return await new Promise<number>((resolve, reject) => {
      const lost = (): void => reject(new InfrastructureError('the sandbox ended before the shell did'));
      const show = (chunk: Buffer): void => void output.write(chunk);
      channel
        .on('data', frameSplitter(token, show, resolve))
        .on('close', lost)
        .on('error', lost);
      signal.addEventListener('abort', () => reject(signal.reason));
      input.pipe(channel);
    });
  } finally {
    input.unpipe(channel);
    channel.destroy();
  }
}

export async function resizeShell(session: Session, size: WindowSize): Promise<void> {
  await session.exec(`${sizing(size)} <"$(cat ${terminalFile(session)})"`, { timeoutSeconds: HELPER_SECONDS });
}

function shellScript(session: Session, { command, terminal }: ShellOptions): string {
  const start = command === undefined ? 'exec "$(command -v bash || echo sh)"' : `exec sh -c ${quote(command)}`;
  if (!terminal) return start;
  const inside = `${sizing(terminal)}; tty >${terminalFile(session)}; ${start}`;
  return `export TERM=${quote(terminal.type)}; SHELL=/bin/sh exec script -qec ${quote(inside)} /dev/null`;
}

/** Whether the image can give a shell a terminal. */
export async function canMakeTerminal(session: Session): Promise<boolean> {
  return (await session.exec('script -qec true /dev/null', { timeoutSeconds: HELPER_SECONDS })).exitCode === 0;
}

function sizing({ rows, columns }: WindowSize): string {
  return `stty rows ${rows} cols ${columns}`;
}

function terminalFile({ scratch }: Session): string {
  return quote(`${scratch}/terminal`);
}
