import type { Node } from 'web-tree-sitter';
import type { Definition } from './facts.ts';
import type { Visitors } from './nodes.ts';

/** How a name is offered by code, or asked for by a test. */
export type Way = 'top-level' | 'member' | 'key' | 'parameter' | 'read';

/**
 * What a syntax's query marks. `inert` has no bearing on what the program does, and neither has an `import` as a rule.
 * `text` is the fixed part of a string or pattern. A `shorthand` is a key and a variable at once, as in `{ size }`.
 */
export type Mark =
  'inert' | 'import' | 'function' | 'branch' | 'removable' | 'operation' | 'boolean' | 'number' | 'text' | 'shorthand';

/** Puts `text` in place of a stretch of a file, by offsets. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** How to read and alter the source of one language. */
export interface Syntax {
  /** One of those in @vscode/tree-sitter-wasm. */
  grammar(file: string): string;
  /** Those that note imports. They also run alone, which is much quicker. */
  imports: Visitors;
  /** Those that note the rest of an outline. */
  visitors: Visitors;
  /** Whether a top-level definition is exported with no statement to say so. By default, if it is public. */
  isExported?(definition: Definition): boolean;
  /** A tree-sitter query whose captures are `Mark`s. */
  query: string;

  /** Makes a function do nothing, and leaves it compiling. Undefined if it does nothing already. */
  emptied(node: Node, body: Node): Edit | undefined;
  /** A condition that is never true. It holds the given one, so that no variable or import falls out of use. */
  never(condition: string): string;
  /** Stands where a statement was. */
  emptyStatement: string;

  /** A test can use the names of its package without importing them. */
  sharesPackage?: boolean;
  /** The method that a call of its class's name runs. */
  constructorName?: string;
  /** Names that the language or its standard library dictates, so that code and tests share them unprompted. */
  dictated?: Partial<Record<Way, readonly string[]>>;
  /** The start of a line, up to the quote that opens a test's title. */
  testTitle?: RegExp;
  /** A `receiver.name` that belongs to a test library. */
  testLibrary?: RegExp;
  /** Left out where an import names a class or a declared module, and not a file. */
  modules?: {
    /** The path by which a file is imported. */
    pathOf(file: string): string;
    /** Whether `module`, as written in the file `from`, may mean that path. Both begin with the repository's name. */
    leadsTo(module: string, from: string, path: string): boolean;
    /** Where all that a file imports can be reached through it: the name of the package, if the file means that. */
    facadeOf?(file: string): string | undefined;
  };
}

/** What can be told of a language that has no grammar here. */
export interface PlainSyntax {
  comments: RegExp;
  /** It declares and does not compute, so a task may have to quote it. */
  isDeclarative?: boolean;
}

export const SLASH_COMMENTS: PlainSyntax = { comments: /(?<!:)\/\/.*|\/\*[\s\S]*?\*\//g };
export const DASH_COMMENTS: PlainSyntax = { comments: /--.*|\/\*[\s\S]*?\*\//g };

/** A part of a query. */
export const DEBUG_LOGGING = String.raw`
  ((expression_statement) @inert (#match? @inert "^([\\w.]+\\.)?([dD]ebug|[tT]race)f?!?\\("))`;

export const words = (text: string): string[] => text.split(/\s+/);

export const inPlaceOf = (node: Node, text: string): Edit => ({ start: node.startIndex, end: node.endIndex, text });

/** Puts a statement first in a block that has any. */
export function startingWith(block: Node, statement: string): Edit | undefined {
  const at = block.startIndex + 1;
  const isEmpty = block.namedChildren.every(({ type }) => type.endsWith('comment'));
  return isEmpty ? undefined : { start: at, end: at, text: ` ${statement}` };
}
