/**
 * What a message is about. `module` and `export` are failed imports, `undefined` is a bare name, `member` a name after
 * a dot, and `shape` a value of another form than its user expects.
 */
export type ErrorKind =
  'syntax' | 'module' | 'export' | 'undefined' | 'member' | 'key' | 'signature' | 'shape' | 'other';

/** What a message names. */
export interface Named {
  /** The name or module that was not found. */
  subject?: string;
  /** The module that lacks an export. */
  module?: string;
  /** The function whose signature a call does not fit. */
  callee?: string;
  /** An expression as the source has it, by which an error with no stack can be found. */
  quoted?: string;
}

/** The first that fits wins. An expression's named groups are those of `Named`. */
export type Kinds = readonly (readonly [ErrorKind, RegExp])[];

/** Compilers use much the same words for how something is used, as opposed to how it is written. */
export const MISUSE = [
  'shape',
  /argument|parameter|mismatch|incompatible|not assignable|cannot use|private|does not implement|abstract/,
] as const;

export interface Compiler {
  /** Its form of complaint, with the message as a group, unless that is the usual `file:line: error: message`. */
  complaint?: RegExp;
  /** The notes under a complaint that are its own words. The source that it quotes may name anything. */
  notes?: RegExp;
  /** Tried on the message, followed by those notes. */
  kinds: Kinds;
  /** When it reads the source, unless that is before every test: in any build that there is, or only in some. */
  runs?: 'in-build' | 'seldom';
}

/** A place in a stack trace. */
export interface Printed {
  file: string;
  line?: number;
  /** In code that runs as its file is loaded, outside any function. */
  loading: boolean;
  /** Where in the output it is named. */
  offset: number;
}

/** An error's place in an output. The next error begins at `end`. */
export interface Thrown {
  text: string;
  start: number;
  end: number;
}

export interface Runtime {
  kinds: Kinds;
  /** Its line for an error, unless that is the usual `SomeError: message`. */
  thrown?: RegExp;
  /** What a runner says around the real error. */
  wrapper?: RegExp;
  /** Any error about a value of the wrong type. */
  mistyped?: RegExp;
  /** Syntax errors that it raises as it reads a file, and that a grammar accepts. */
  early?: RegExp;
  /** In an error's line, the file whose import failed, as a group. */
  importer?: RegExp;
  /** Its form of a frame, with the file and the line as groups, unless that is the usual `file:line`. */
  frame?: RegExp;
  /** Whether a line of a stack stands for code outside any function. `source` is the line that it points at, if no named function holds it. */
  isLoading?(printed: string, source: string | undefined): boolean;
  /** An error's frames, innermost first, unless they are simply those that follow it. */
  stack?<F extends Printed>(error: Thrown, frames: F[]): F[];
  /** The line of a failed test's message that says what went wrong, where that is not the first. */
  gist?(message: string): string | undefined;
  /** Whether a dead service's log shows that it had started, and that a request brought it down. */
  diedServing?(log: string): boolean;
}

/** The members that a language's own values have, and that no repository has to offer. */
export interface BuiltIns {
  /** So common that they say nothing about a repository, in whatever language it is. */
  everyday: readonly string[];
  /** Further methods, by which to know a misspelling. */
  methods?: readonly string[];
  /** What is read without a call. */
  properties?: readonly string[];
}

/** How to read what a language's compiler and runtime say. A message that no part explains is of the kind `other`. */
export interface Diagnostics {
  compiler?: Compiler;
  runtime?: Runtime;
  builtIns?: BuiltIns;
  /** In a complaint about a missing member: the type that lacks it, without its package. */
  holder?: RegExp;
  /** In a complaint about a missing member: the name that may have been meant. */
  suggestion?: RegExp;
  /** What is wrong with a file that is no source, but without which none loads. */
  faultIn?(file: string, text: string): string | undefined;
}

export const listed = (names: string): string[] => names.split(/\s+/);
