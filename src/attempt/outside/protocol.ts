import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { z } from 'zod';

/* A connection to a turn carries one request and its replies, as lines of JSON. Bytes travel in base64. */

const sizeSchema = z.object({ rows: z.number().int().nonnegative(), columns: z.number().int().nonnegative() });

export const requestSchema = z.discriminatedUnion('do', [
  z.object({ do: z.enum(['describe', 'prompt', 'submit']) }),
  z.object({ do: z.literal('exec'), command: z.string(), timeoutSeconds: z.number().positive().optional() }),
  z.object({ do: z.literal('shell'), terminal: sizeSchema.extend({ type: z.string() }).optional() }),
]);

/** What follows a request for a shell. A null `input` is its end. */
export const shellEventSchema = z.union([z.object({ input: z.string().nullable() }), z.object({ resize: sizeSchema })]);

export type Request = z.output<typeof requestSchema>;
export type ShellEvent = z.output<typeof shellEventSchema>;

export interface OpenTurn {
  id: string;
  instance: string;
  /** The one repository that may be changed, where the turn is confined to one. */
  repo: string | null;
  /** The trial's folder name, for a turn of a run. */
  trial: string | null;
  /** The clock starts when a turn is taken. */
  state: 'waiting' | 'taken';
  secondsLeft: number;
  /** Of the Lockstep process that holds it. */
  pid: number;
}

export interface Results {
  describe: { turn: OpenTurn; cache: string };
  /** `prompt` is what any agent is told, and `directions` how to reach the sandbox from a shell. */
  prompt: { prompt: string; directions: string };
  /** Null when its own time was up. */
  exec: { exitCode: number | null };
  /** Null when it was killed from inside. */
  shell: { exitCode: number | null };
  submit: Record<string, never>;
}

export type Reply =
  | { output: string }
  /** A shell is starting, with a terminal or without. */
  | { terminal: boolean }
  | { result: Results[keyof Results] }
  | { error: string; infrastructure: boolean };

export function wholePrompt({ prompt, directions }: Results['prompt']): string {
  return `${prompt.trimEnd()}\n\n${directions}`;
}

export function send(socket: Socket, message: Request | ShellEvent | Reply): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** Ends when the connection does, however it does. A line that was cut short is no message. */
export async function* messagesOf(socket: Socket): AsyncGenerator<unknown, void> {
  const lines = createInterface({ input: socket });
  socket.on('close', () => lines.close());
  try {
    for await (const line of lines) yield JSON.parse(line);
  } catch {
    // The other side has gone.
  }
}
