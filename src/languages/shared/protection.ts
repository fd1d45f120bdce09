import path from 'node:path/posix';
import type { Suite } from '../../instance/manifest.ts';

/**
 * What grading must know to tell a submission's source from what decides its tests' outcomes. The files that a runner
 * loads by their name alone are the role `runner-hook`. Paths begin with the repository's name unless said otherwise.
 */
export interface Protection {
  /** Lines of a .gitignore that every repository has: what installing and testing leave behind. */
  leftovers?: readonly string[];
  /** More such lines, for a repository that starts empty and so has no rules of its own. */
  toolOutput?: readonly string[];
  /** Installed packages and their records, which can register a plug-in or stand in for a sibling. */
  installed?: RegExp;
  /** Whether a new file would be loaded in place of a part of the runner. `file` is relative to `repo`. */
  standsIn?(file: string, repo: string, suites: readonly Suite[]): boolean;
  /** New files that a runner would take for tests, though no file role does. */
  collected?: RegExp;
  /** Text that only code for tests has, whatever its file is called. */
  forTests?: RegExp;
  sharedFiles?: readonly SharedFile[];
  inlineTests?: InlineTests;

  /** What a file in this language may import, or what a manifest offers as an entry point. */
  loads?(file: string, text: string): Target[];
  /** Commands that run tests, tried from each word of a command on. */
  runners?: RegExp;
  /** Programs that run the file that they are given. */
  interpreters?: RegExp;
  /** Programs that only compile. A change to their arguments is a change to the build. */
  compilers?: RegExp;
  /** What a command of one of these runners or interpreters, run in `dir`, has it load beside the tests. */
  hooksOfCommand?(words: readonly string[], dir: string): Choices[];
  /** The same, for a runner's configuration. */
  hooksOfConfig?(file: string, text: string): Choices[];
  /** The scripts that a command such as `npm test` or `make check` runs, in order. */
  scriptsOf?(words: readonly string[], dir: string, read: Read): Promise<Script[]>;
}

/**
 * A path that may or may not exist. One that begins with a slash is the end of a path, in any repository. One that ends
 * with a slash stands for the code in that folder.
 */
export type Target = string;

/** The paths that one name can mean. A new file at any of them could take the place of the one that exists. */
export type Choices = readonly string[];

export type Read = (file: string) => Promise<string | undefined>;

/** Shell that is kept in a shared file. */
export interface Script {
  file: string;
  name: string;
  text: string;
  dir: string;
  /** Further scripts that would run with it, and files that would be read in place of `file`, if they were added. */
  rivals?: { scripts?: readonly string[]; files?: readonly string[] };
}

/** A version is empty where the file does not exist. */
export interface Versions {
  base: string;
  reference: string;
  submitted: string;
}

export interface Restored {
  /** Equal to the base where nothing else was edited. */
  text: string;
  parts: string[];
}

/** What a suite runs of a shared file. */
export interface Usage {
  scripts: readonly string[];
  /** Whether two versions of a script differ only in what they give to a compiler. */
  buildsDiffer(before: string, after: string): boolean;
}

/** A file that an agent must be free to edit, and of which a part decides how tests are run. */
export interface SharedFile {
  path: RegExp;
  /** Puts back the parts that a submission changed and the reference does not. Undefined if there are none. */
  restore(versions: Versions, usage: Usage): Restored | undefined;
}

/** For a language that keeps tests inside source files. */
export interface InlineTests {
  /** Whether a file, by its path in the repository, can hold both. */
  mayHold(file: string): boolean;
  without(source: string): string;
  /** Lays hidden tests over an edited file. Undefined where they change more than its tests. */
  graft(versions: { base: string; edited: string; tests: string }): string | undefined;
}

/** The values that these flags are given, as `--flag value` or `--flag=value`. */
export function flagValues(words: readonly string[], flags: RegExp): string[] {
  return words.flatMap((word, index) => {
    const [, flag = '', value = words[index + 1]] = /^(-[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    return value && flags.test(flag) ? [value] : [];
  });
}

/** `name` as seen from `dir`. A command's paths that begin with a slash start at the workspace. */
export function pathFrom(dir: string, name: string): string {
  return path.join(name.startsWith('/') ? '.' : dir, name).replace(/\/$/, '');
}

/** The first group of every match. */
export function captured(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map(([, group = '']) => group);
}

/** For languages in which a class has a file of its own name. */
export function classNames(text: string): string[] {
  return [...new Set(text.match(/\b[A-Z]\w+/g))];
}
