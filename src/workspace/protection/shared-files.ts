import { writeBlob } from '../../git/changes.ts';
import { MODE, readBlobs, type TreeEntry } from '../../git/objects.ts';
import { allProtections, anyLanguageHas } from '../../languages/protections.ts';
import type { Versions } from '../../languages/shared/protection.ts';
import { differInCompilerArguments } from '../../languages/shared/shell-commands.ts';
import { changesOf, type RepoBase } from '../workbench.ts';

export function buildsDiffer(before: string, after: string): boolean {
  return differInCompilerArguments(before, after, (program) => anyLanguageHas('compilers', program));
}

export async function versionsOf(repo: RepoBase, file: string, submitted: TreeEntry): Promise<Versions> {
  const read = async (entry: TreeEntry | null | undefined): Promise<string> =>
    entry && entry.mode !== MODE.submodule ? String((await readBlobs(repo.store, [entry.oid]))[0]) : '';
  const original = repo.files.get(file);
  const [base, solved] = [await read(original), changesOf(repo.reference).get(file)];
  return { base, reference: solved ? await read(solved) : base, submitted: await read(submitted) };
}

/**
 * A shared file with the tests' part of it put back, and the names of those parts. `entry` is undefined where no other
 * edit is left. `scripts` are those of its scripts that a suite runs its tests through.
 */
export async function withoutTestParts(
  repo: RepoBase,
  file: string,
  submitted: TreeEntry,
  scripts: readonly string[],
): Promise<{ entry: TreeEntry | undefined; parts: string[] }> {
  const shared = allProtections()
    .flatMap(({ sharedFiles = [] }) => sharedFiles)
    .find(({ path }) => path.test(file));
  const versions = shared && (await versionsOf(repo, file, submitted));
  const restored = versions && shared.restore(versions, { scripts, buildsDiffer });
  if (!restored) return { entry: submitted, parts: [] };
  const { text, parts } = restored;
  // A source file may hold nothing but tests, and still be declared as a module.
  if (text === versions.base && (repo.files.has(file) || !mayHoldInlineTests(file))) return { entry: undefined, parts };
  return { entry: { mode: submitted.mode, oid: await writeBlob(repo.store, Buffer.from(text)) }, parts };
}

/** Whether a file, by its path in the repository, can hold both source and tests. */
export function mayHoldInlineTests(file: string): boolean {
  return allProtections().some(({ inlineTests }) => inlineTests?.mayHold(file));
}
