import path from 'node:path';
import { stringify } from 'yaml';
import { type InstanceFiles, writeInstance } from '../build/instance-folder.ts';
import type { Recipes } from '../build/recipes.ts';
import { licenceAt } from '../build/task/licence.ts';
import { BuildError } from '../ecosystem/ecosystem.ts';
import { InfrastructureError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import { type ManifestInput, manifestSchema } from '../instance/manifest.ts';
import { gradedTests, isKept, type Verification } from '../instance/verification.ts';
import type { Executor } from '../jobs/executor.ts';
import { withScratch } from '../store/cache.ts';
import { writeAtomically } from '../store/files.ts';
import { validate } from '../store/input.ts';
import { loadInstance } from '../store/instances.ts';
import { verifyAndSave } from '../verify/stored.ts';
import { verifyInstance } from '../verify/verify.ts';
import type { Source } from './source.ts';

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

export function some(items: readonly string[]): string {
  return `${items.slice(0, 3).join(', ')}${items.length > 3 ? ', …' : ''}`;
}

export function difficultyBySize(lines: number): Difficulty {
  return lines <= 1500 ? 'easy' : lines <= 4000 ? 'medium' : 'hard';
}

export async function provenanceOf(source: Source): Promise<Record<string, string | null>> {
  const { url, remote, gitDir, head, date, isPlainFolder } = source;
  const licence = await licenceAt(gitDir, head.commit);
  return isPlainFolder ? { licence } : { url: remote ?? url, commit: head.commit, date: date.toISOString(), licence };
}

export interface Draft {
  manifest: ManifestInput;
  /** All but instance.yaml. */
  files: InstanceFiles;
}

function filesOf({ manifest, files }: Draft): InstanceFiles {
  validate(manifestSchema, manifest, `the instance ${manifest.id}`);
  return new Map([...files, ['instance.yaml', stringify(manifest, { lineWidth: 0, aliasDuplicateObjects: false })]]);
}

/** Environments and evaluations are cached by content, so nothing that is done to a draft is done again later. */
export function withDraft<T>(draft: Draft, cacheDir: string, use: (instance: Instance) => Promise<T>): Promise<T> {
  return withScratch(cacheDir, async (dir) => {
    for (const [name, content] of filesOf(draft)) await writeAtomically(path.join(dir, name), content);
    return use(await loadInstance(dir));
  });
}

export async function verifyKept(instance: Instance, { executor, repeat }: DeriveOptions): Promise<Verification> {
  const verification = await verifyInstance(instance, executor, { repeat });
  if (verification.verdict === 'error') throw new InfrastructureError(verification.reason);
  const { verdict, reason, warnings } = verification;
  if (!isKept(verdict)) throw new Unsuitable([`${verdict}: ${reason}`, ...warnings].join('\n'));
  return verification;
}

/** Writes a draft only if it is kept, and its verification with it. */
export async function publish(draft: Draft, options: DeriveOptions): Promise<Pick<Derived, 'dir' | 'tests'>> {
  const { out, executor, repeat, cacheDir } = options;
  const verification = await withDraft(draft, cacheDir, (instance) => verifyKept(instance, options));
  const dir = path.resolve(out, draft.manifest.id);
  await writeInstance(dir, filesOf(draft));
  await verifyAndSave(await loadInstance(dir), executor, { repeat });
  return { dir, tests: gradedTests(verification).length };
}
