import { type Changes, indexedPaths } from '../git/changes.ts';
import type { TreeEntry } from '../git/objects.ts';
import type { SetAside } from '../instance/evaluation.ts';
import { languageFor } from '../languages/index.ts';
import { anyLanguageHas } from '../languages/protections.ts';
import type { Session } from '../sandbox/sandbox.ts';
import { FileGraph, inRepo } from './file-graph.ts';
import { ignoreRules, leftByTools } from './ignored.ts';
import { changesBetween, type Snapshot, type SnapshotSource, takeSnapshot } from './snapshot.ts';

/** Each reads the repository back again, and follows the imports of ignored files one step further. */
const MAX_PASSES = 8;

/** What was done to a repository since `before`, and the files that were written and are left out. */
export async function captureChanges(
  session: Session,
  source: SnapshotSource,
  before: Snapshot,
): Promise<{ changes: Changes; dropped: SetAside[] }> {
  const after = await takeSnapshot(session, source);
  const written = (): string[] =>
    [...after.skipped].flatMap(([file, { stamp }]) => (before.skipped.get(file)?.stamp === stamp ? [] : file));
  const isLeftover = leftByTools('leftovers');
  const ignored = (): string[] =>
    written().filter(
      (file) =>
        after.skipped.get(file)?.reason === 'ignored' && !isLeftover(file) && !anyLanguageHas('installed', file),
    );

  const tried = new Set<string>();
  let declared = await declaredAsWork(source, after, ignored());
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const created = ignored().filter((file) => !before.skipped.has(file));
    const loaded = await loadedByChanges(source, changesBetween(before.files, after), created);
    const wanted = new Set([...declared, ...loaded].filter((file) => !tried.has(file)));
    if (wanted.size === 0) break;
    declared = [];
    // Apart from the rest, so that a flood of such files cannot use up the room of other new ones.
    const again = await takeSnapshot(session, { ...source, isIgnored: (file) => !wanted.has(file) });
    for (const file of wanted) {
      const [entry, skipped] = [again.files.get(file), again.skipped.get(file)];
      tried.add(file);
      if (skipped) after.skipped.set(file, skipped);
      if (entry && after.skipped.delete(file)) after.files.set(file, entry);
    }
  }
  const dropped = written().map((path) => ({
    repo: source.name,
    path,
    reason: after.skipped.get(path)?.reason ?? 'ignored',
  }));
  return { changes: changesBetween(before.files, after), dropped };
}

/** Those that the agent added to git all the same, or that its own .gitignore files no longer ignore. */
async function declaredAsWork(
  { store, files }: SnapshotSource,
  after: Snapshot,
  ignored: readonly string[],
): Promise<string[]> {
  const isToolOutput = leftByTools('toolOutput');
  const candidates = ignored.filter((file) => !isToolOutput(file));
  if (candidates.length === 0) return [];
  const tracked = new Set(after.index ? await indexedPaths(store, after.index) : []);
  // Deleting a .gitignore says nothing of any one file, so its rules stay.
  const isStillIgnored = await ignoreRules(store, new Map([...files, ...after.files]));
  return candidates.filter((file) => tracked.has(file) || !isStillIgnored(file));
}

/** Code that the changed files import. An agent need not notice that git ignores it. */
async function loadedByChanges(
  { name, store }: SnapshotSource,
  changes: Changes,
  created: readonly string[],
): Promise<string[]> {
  const code = new Set(created.filter((file) => languageFor(file) || file.endsWith('.json')));
  if (code.size === 0) return [];
  const files = new Map<string, TreeEntry | null>([...changes, ...[...code].map((file) => [file, null] as const)]);
  const changed = [...changes.keys()].map((file) => `${name}/${file}`);
  const loaded = await new FileGraph([{ name, store, files }]).reach(changed, (file) => code.has(inRepo(file)));
  return [...loaded].map(inRepo);
}
