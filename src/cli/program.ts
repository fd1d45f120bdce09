import { readdirSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { codeOf, EXIT, LockstepError, MAKE_ROOM, messageOf } from '../instance/errors.ts';
import { packageVersion } from '../store/package.ts';
import { interruption } from './interrupt.ts';
import { note, status } from './terminal.ts';

/** Each file in commands/ adds one command, and imports what it runs only when it runs, so that help is quick. */
interface CommandModule {
  register(program: Command): void;
}

const HELP_ORDER =
  'demo doctor mine build derive init verify audit run turn mcp grade classify report show shell import export'.split(
    ' ',
  );

export async function createProgram(): Promise<Command> {
  const program = new Command('lockstep')
    .description('Measure whether a coding agent can make one change across several repositories.')
    .version(packageVersion())
    .exitOverride();
  const folder = new URL('./commands/', import.meta.url);
  const rank = (file: string): number => HELP_ORDER.indexOf(file.slice(0, -3)) + 1 || HELP_ORDER.length + 1;
  const files = readdirSync(new URL('./commands/', import.meta.url))
    .filter((file) => /^[\w-]+\.[jt]s$/.test(file))
    .sort((a, b) => rank(a) - rank(b));
  const modules: CommandModule[] = await Promise.all(files.map((file) => import(new URL(file, folder).href)));
  for (const module of modules) module.register(program);
  return program;
}

/** Runs one command line and gives its exit status. A command sets `process.exitCode` for any but 0. */
export async function runProgram(args: string[]): Promise<number> {
  // A reader such as `head` may leave early; the work and its clean-up go on.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    await (await createProgram()).parseAsync(args, { from: 'user' }).finally(() => status(''));
    return interruption.aborted ? EXIT.interrupted : Number(process.exitCode ?? EXIT.done);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
    if (interruption.aborted) return EXIT.interrupted;
    note(`lockstep: ${process.env.LOCKSTEP_DEBUG && error instanceof Error ? error.stack : explain(error)}`);
    return error instanceof LockstepError ? error.exitCode : EXIT.infrastructure;
  }
}

function explain(error: unknown): string {
  const message = messageOf(error);
  if (codeOf(error) !== 'ENOSPC') return message;
  return `the disk is full (${message}). What was finished is kept. ${MAKE_ROOM}`;
}
