import type { Offer } from '../defines.ts';
import type { Source } from '../source.ts';

/** Something that a hidden test and the reference must agree on. */
export interface Reliance {
  kind: 'name' | 'message' | 'value' | 'route' | 'status' | 'module' | 'error';
  identifier: string;
  test: Source;
  line: number;
  /** The file of the reference that has it. */
  origin: Source;
  /** The two may well share it by chance. That is too little to fault a task, and enough to tell the solver. */
  isDoubtful?: boolean;
  /** Whether a task says it. */
  isStatedIn(task: string): boolean;
  /** Whether the solver can find it in the repositories, given as one text. */
  isKnownFrom(base: string): boolean;

  /** Of a name or an error: how the reference offers it. */
  offer?: Offer;
  /** Of a name: the module that the test takes it from. */
  from?: string;
  /** Of a message or a value: the reference's whole string. */
  literal?: string;
  /** Of an error: the test expects one, of whatever class. */
  isAnyError?: boolean;
}

export type Finder = (reference: readonly Source[], tests: readonly Source[]) => Reliance[];
