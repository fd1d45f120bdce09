import { basename } from 'node:path/posix';
import picomatch from 'picomatch';
import { hasRole, isCode, isTestPath, roleOf } from '../analysis/file-roles.ts';
import type { TreeEntry } from '../git/objects.ts';
import { allEcosystems } from '../languages/index.ts';
import type { SplitFile } from '../languages/shared/ecosystem.ts';
import type { Recipe } from './recipes.ts';
import type { Revision } from './snapshot.ts';

/** What a path holds after a patch. Null removes it. */
export type Edit = TreeEntry | { mode: string; text: string } | null;
export type Edits = Map<string, Edit>;

export interface Split {
  solution: Edits;
  tests: Edits;
}

/**
 * Parts a change into the reference solution and the hidden tests. Manifests, lock files, documents and changelogs
 * go with the solution, so that both patches together give the head commit. Only submodule pins are in neither.
 */
export function splitChange(base: Revision, head: Revision, recipe: Recipe): Split {
  const split: Split = { solution: new Map(), tests: new Map() };
  const named = (globs: string[]): ((path: string) => boolean) => picomatch(globs, { dot: true });
  const [isNamedTest, isNamedSolution] = [named(recipe.tests), named(recipe.solution)];
  for (const path of changedPaths(base, head)) {
    const entry = head.tree.get(path) ?? null;
    if (isNamedSolution(path)) split.solution.set(path, entry);
    else if (isNamedTest(path) || belongsWithTests(path, entry ? head : base, base)) split.tests.set(path, entry);
    else {
      const parts = entry && partsOf(path, base, head);
      if (!entry || !parts) split.solution.set(path, entry);
      else {
        for (const side of ['solution', 'tests'] as const) {
          if (parts[side] !== (base.text(path) ?? '')) split[side].set(path, { mode: entry.mode, text: parts[side] });
        }
      }
    }
  }
  return split;
}

function changedPaths(base: Revision, head: Revision): string[] {
  return [...new Set([...base.files, ...head.files])].sort().filter((path) => {
    const [before, after] = [base.tree.get(path), head.tree.get(path)];
    const isPin = base.submodules.has(path) || head.submodules.has(path);
    return !isPin && (before?.oid !== after?.oid || before?.mode !== after?.mode);
  });
}

function belongsWithTests(path: string, revision: Revision, base: Revision): boolean {
  const opinion = allEcosystems()
    .map((ecosystem) => ecosystem.isTest?.(path, revision, base))
    .find((said) => said !== undefined);
  return opinion ?? (hasRole(path, 'test', 'test-support', 'runner-hook') || isSampleOfTests(path, revision));
}

/** Data among the examples that a test reads. No solver could write it byte for byte. */
function isSampleOfTests(path: string, { files, text }: Revision): boolean {
  if (roleOf(path) !== 'example' || isCode(path) || hasRole(path, 'build-script')) return false;
  const isNamedIn = (file: string): boolean => (text(file) ?? '').split(/["'`/]/).includes(basename(path));
  return files.some((file) => isTestPath(file) && isCode(file) && isNamedIn(file));
}

function partsOf(path: string, base: Revision, head: Revision): SplitFile | undefined {
  const [before, after] = [base.text(path), head.text(path)];
  const isUnreadable = after === undefined || (before === undefined && base.tree.has(path));
  // Text that was not UTF-8 cannot be written back as it was.
  if (isUnreadable || `${before}${after}`.includes('\uFFFD')) return undefined;
  return allEcosystems()
    .map((ecosystem) => ecosystem.splitFile?.(path, before, after))
    .find(Boolean);
}
