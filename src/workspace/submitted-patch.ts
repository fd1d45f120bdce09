import { type Applied, applyPatch, mergeFile, sameEntry, treeWith, writeBlob } from '../git/changes.ts';
import { type FileDiff, readDiff, writeDiff } from '../git/diff.ts';
import { listTree, MODE, readBlobs, type TreeEntry } from '../git/objects.ts';
import { within } from '../git/patch-text.ts';
import type { RepoBase } from './workbench.ts';

/** `stubs` are the binary files that the patch only says have changed. */
export type Submitted = Applied & { stubs: string[] };

/** Applies a patch that was made elsewhere, under whatever habits of git, and perhaps against the pinned commit. */
export async function applySubmitted(repo: RepoBase, patch: Buffer): Promise<Submitted> {
  const all = fromRoot(readDiff(patch), repo);
  if (all.length === 0) return { ...(await applyPatch(repo, patch)), stubs: [] };
  const files = all.filter(({ isStub }) => !isStub);
  const stubs = all.filter(({ isStub }) => isStub);
  const hasContext = files.some(({ hunkLines }) => hunkLines.some((line) => /^[ \n]/.test(line)));
  const apply = (tree: string): Promise<Applied> => applyPatch({ ...repo, tree }, writeDiff(files), { hasContext });
  const first = await apply(repo.tree);
  const applied = ('error' in first && (await overSetup(repo, files, apply))) || first;
  if ('error' in applied) return { ...applied, stubs: [] };
  // Deleting a file takes no content.
  const deleted = stubs.filter(({ change, path }) => change === 'deleted' && repo.files.has(path));
  return {
    changes: new Map([...applied.changes, ...deleted.map(({ path }) => [path, null] as const)]),
    stubs: stubs.filter((stub) => !deleted.includes(stub)).map(({ path }) => path),
  };
}

/** A diff made from above the repository has one folder too many. The files that it edits tell. */
function fromRoot(files: FileDiff[], repo: RepoBase): FileDiff[] {
  const fits = (reading: readonly FileDiff[]): boolean =>
    reading.some(({ change, oldPath }) => change !== 'added' && repo.files.has(oldPath));
  const without = (lead: RegExp): FileDiff[] =>
    files.map((file) => ({ ...file, path: file.path.replace(lead, ''), oldPath: file.oldPath.replace(lead, '') }));
  const readings = [
    without(/^\.\//),
    files.map((file) => within(file, repo.name) ?? file),
    ...(files.every(({ prefix }) => !prefix) ? [without(/^[^/]*\//)] : []),
  ];
  return readings.find(fits) ?? without(/^\.\//);
}

/**
 * `git diff` in a prepared environment shows what setup did, beside the agent's work. Such a patch applies to the files
 * as they were before setup, whose edits are then merged in again. Undefined if it does not apply there either.
 */
async function overSetup(
  repo: RepoBase,
  files: readonly FileDiff[],
  apply: (tree: string) => Promise<Applied>,
): Promise<Applied | undefined> {
  if (repo.commit === repo.tree) return undefined;
  const pinned = await listTree(repo.store, repo.commit);
  const named = files.flatMap(({ oldPath, path }) => [oldPath, path]);
  const undone = named.filter((file) => !sameEntry(pinned.get(file), repo.files.get(file)));
  if (undone.length === 0) return undefined;
  const applied = await apply(await treeWith(repo, new Map(undone.map((file) => [file, pinned.get(file) ?? null]))));
  if ('error' in applied) return undefined;
  const changes = new Map<string, TreeEntry | null>();
  for (const [file, entry] of applied.changes) {
    const [before, now] = [pinned.get(file), repo.files.get(file)];
    const merged = entry && before && now ? await withSetupEdits(repo.store, before, now, entry) : entry;
    if (!sameEntry(merged, now)) changes.set(file, merged);
  }
  return { changes };
}

async function withSetupEdits(
  store: string,
  pinned: TreeEntry,
  prepared: TreeEntry,
  patched: TreeEntry,
): Promise<TreeEntry> {
  const versions = [pinned, prepared, patched];
  const areFiles = versions.every(({ mode }) => mode === MODE.file || mode === MODE.executable);
  if (!areFiles || prepared.oid === pinned.oid || prepared.oid === patched.oid) return patched;
  const [base, ours, theirs] = await readBlobs(
    store,
    versions.map(({ oid }) => oid),
  );
  if (!base || !ours || !theirs) return patched;
  return { mode: patched.mode, oid: await writeBlob(store, await mergeFile(store, { base, ours, theirs })) };
}
