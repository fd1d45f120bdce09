import path from 'node:path';
import { BuildError } from '../ecosystem/ecosystem.ts';
import { git } from '../git/git.ts';
import type { Candidate } from '../instance/candidate.ts';
import { LockstepError, messageOf } from '../instance/errors.ts';
import { nameSchema } from '../instance/manifest.ts';
import { validate } from '../store/input.ts';
import { type DraftOptions, draftInstance } from './draft.ts';
import { writeInstance } from './instance-folder.ts';
import { readParts, type Sources } from './read-change.ts';

export interface BuildOptions extends Sources, DraftOptions {
  out: string;
}

export type BuildStep = 'fetch' | 'split' | 'plan' | 'setup' | 'write';

export type BuildResult = { id: string } & (
  | { status: 'built'; dir: string; notes: string[] }
  | { status: 'no-tests' | 'failed'; step: BuildStep; reason: string; exitCode: number }
);

export async function buildCandidate(candidate: Candidate, options: BuildOptions): Promise<BuildResult> {
  const { id } = candidate;
  let step: BuildStep = 'fetch';
  try {
    validate(nameSchema, id, `the id "${id}"`);
    const parts = await readParts(candidate, options);
    if (parts.every((part) => part.tests.length === 0)) {
      return { id, status: 'no-tests', step: 'split', reason: 'the change adds or changes no test', exitCode: 0 };
    }
    step = 'plan';
    const subjects = parts.map(({ gitDir, head }) => git(gitDir, ['log', '-1', '--format=%s', head.commit]));
    const task = `${(await Promise.all(subjects)).join('\n\n')}\n`;
    const design = { id, parts, recipes: options.recipes, task, category: candidate.category, metadata: {} };
    const draft = await draftInstance(design, options);
    step = 'write';
    const dir = path.resolve(options.out, id);
    await writeInstance(dir, draft.files);
    return { id, status: 'built', dir, notes: draft.notes };
  } catch (error) {
    options.signal?.throwIfAborted();
    if (!(error instanceof LockstepError || error instanceof BuildError)) throw error;
    const exitCode = error instanceof LockstepError ? error.exitCode : 0;
    return { id, status: 'failed', step, reason: messageOf(error), exitCode };
  }
}
