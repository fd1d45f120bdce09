import type { Recipes } from '../build/recipes.ts';
import { InfrastructureError } from '../instance/errors.ts';
import type { Executor } from '../jobs/executor.ts';
import { BuildError } from '../languages/shared/ecosystem.ts';

export type Check = 'size' | 'tests' | 'copies';

export interface DeriveOptions {
  /** Each instance is written to a folder in this one, named by its id. */
  out: string;
  executor: Executor;
  cacheDir: string;
  /** In place of the inferred one. */
  image?: string | undefined;
  recipes?: Recipes | undefined;
  /** Runs of each cell in the verification. */
  repeat?: number | undefined;
  /** Checks whose failure is only noted. */
  waive?: readonly Check[] | undefined;
  onStep?(text: string): void;
}

export const DIFFICULTIES = ['easy', 'medium', 'hard'] as const;
export type Difficulty = (typeof DIFFICULTIES)[number];

export interface Derived {
  id: string;
  status: 'derived';
  dir: string;
  difficulty: Difficulty;
  /** How many are graded. */
  tests: number;
  notes: string[];
}

export interface Refused {
  id: string;
  /** An `error` says nothing about the repository. */
  status: 'unsuitable' | 'error';
  reason: string;
}

/** Why no sound instance can be made. It is a result, not an error. */
export class Unsuitable extends Error {
  override readonly name = 'Unsuitable';
}

/** Gives the reason as a note if the check is waived, and otherwise throws it. */
export function failCheck(check: Check, reason: string, { waive }: DeriveOptions): string {
  if (waive?.includes(check)) return reason;
  throw new Unsuitable(`${reason}. To go on, pass --waive ${check}.`);
}

/** Bad input and an interrupt still reject. */
export async function orRefusal<T>(id: string, signal: AbortSignal, make: () => Promise<T>): Promise<T | Refused> {
  try {
    return await make();
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Unsuitable || error instanceof BuildError) {
      return { id, status: 'unsuitable', reason: error.message };
    }
    if (error instanceof InfrastructureError) return { id, status: 'error', reason: error.message };
    throw error;
  }
}

export function difficultyBySize(lines: number): Difficulty {
  return lines <= 1500 ? 'easy' : lines <= 4000 ? 'medium' : 'hard';
}
