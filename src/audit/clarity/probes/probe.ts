import type { Source } from '../../../analysis/source.ts';
import type { Edit } from '../../../languages/shared/syntax.ts';
import type { Token } from './tokens.ts';

export interface SourceEdit extends Edit {
  source: Source;
  line: number;
}

/** One way to write the reference differently, with what the hidden tests would need in order to agree. */
export interface Alteration {
  reference: SourceEdit[];
  tests: SourceEdit[];
}

/** Something that the reference introduces, the tests mention, and the task does not state. */
export interface Probe {
  kind: 'name' | 'message' | 'value' | 'format';
  identifier: string;
  /** What stands in its place. */
  altered: string;
  /** A later one is tried only if the one before breaks the reference itself. */
  alterations: [Alteration, ...Alteration[]];
}

/** A change, read for probing. */
export interface Reading {
  task: string;
  /** All the text that the agent can see. */
  base: string;
  reference: Map<Source, Token[]>;
  tests: Map<Source, Token[]>;
  /** The reference's files as they were. Here a token is new if the change takes it out. */
  earlier: Token[];
}

/** Of the same length and style, and no longer found by a search for the word. */
export function otherWord(word: string): string {
  return word.replace(/\p{L}(?=\P{L}*$)/u, (last) => {
    const other = last.toLowerCase() === 'q' ? 'z' : 'q';
    return last === last.toLowerCase() ? other : other.toUpperCase();
  });
}

export function replacing({ source, line, start, end }: Token, text: string): SourceEdit {
  return { source, line, start, end, text };
}

export const allTokens = (files: Map<Source, Token[]>): Token[] => [...files.values()].flat();
