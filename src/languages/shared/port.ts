import type { Case } from '../../instance/case.ts';
import type { Snapshot } from './ecosystem.ts';
import type { Library } from './library.ts';

/** How a library in this language is run, so that what it prints can be recorded. */
export interface PortSource {
  /** For a library that has nothing to install. */
  image: string;
  /** As `Library.roots`. */
  roots: readonly string[];
  /** Files that are only ever included by others, and so are no drivers. */
  included?: RegExp;
  /** Of its source files, those that are the library. By default, all. */
  libraryFiles?(files: readonly string[], head: Snapshot): string[];
  /** Its interface, in a language that has no `library` part. `of` gives the declaration of a name that is called. */
  declarations?(library: Library): { files: string[]; of(name: string): string | undefined };
  /** Both run in a folder where the file `driver` holds a program in `language`. `run` gets the arguments as "$@". */
  commands(library: Library, language: string): { prepare: string; run: string };
}

/** A language to port to. Its build and its command are what rule out packages and other programs. */
export interface PortTarget {
  image: string;
  entry: string;
  build?: string;
  run: string;
  /** As the agent is told to run it. */
  usage: string;
  rules: string;
  /** A program that prints each case's recorded output. */
  replay(cases: readonly Case[]): string;
}

export const REPLAY_NOTE = 'Not a port: it replays what the original printed, to show that every case can be passed.';

/** What a replaying program looks a case up by. */
export function replayKey({ args, stdin }: Case): Buffer {
  return Buffer.from([...args, stdin].join('\0'));
}
