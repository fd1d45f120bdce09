import type { Work } from '../attempt/agent-workspace.ts';
import { type FileDiff, readDiff, writeDiff } from '../git/diff.ts';
import { restorePatch, splitByRepo, within } from '../git/patch-text.ts';
import type { Instance } from '../instance/instance.ts';
import type { Prediction } from '../instance/prediction.ts';
import type { Executor } from '../jobs/executor.ts';

/** Stands for the part of a diff that cannot be placed. No repository can have this name, so it does not apply. */
const MISPLACED = '(outside)';

/** A prediction's patch for each repository, and the files that it has beside them. */
export async function workIn(given: Prediction['model_patch'], instance: Instance, executor: Executor): Promise<Work> {
  const bytes = (text: string): Buffer => restorePatch(Buffer.from(text));
  if (typeof given !== 'string' || !given.trim()) {
    const texts = Object.entries(typeof given === 'string' ? {} : (given ?? {}));
    const patches = texts.flatMap(([repo, text]) => (text ? [[repo, bytes(text)] as const] : []));
    return { patches: Object.fromEntries(patches), setAside: [] };
  }
  const diff = bytes(given);
  const repos = Object.keys(instance.manifest.repos);
  const { patches, outside } = splitByRepo(diff, repos);
  const holds = async (wanted: (file: string) => boolean): Promise<boolean> => {
    for (const repo of repos) if ((await executor.sources(instance, repo, undefined, wanted)).size > 0) return true;
    return false;
  };
  const [only] = repos;
  if (only && repos.length === 1 && (patches.size === 0 || (await startsAtRoot(readDiff(diff), only, holds))))
    return { patches: { [only]: diff }, setAside: [] };
  if (patches.size === 0 && (outside.length === 0 || oldPaths(outside).size > 0))
    return { patches: { [MISPLACED]: diff }, setAside: [] };

  // An edit to a repository's file, under no name or a wrong one, is a fault of the diff and no stray file.
  const edited = new Set([...oldPaths(outside)].flatMap((file) => [file, file.slice(file.indexOf('/') + 1)]));
  const crosses = outside.some(({ path, oldPath }) => path !== oldPath);
  if (crosses || (edited.size > 0 && (await holds((file) => edited.has(file)))))
    return { patches: { ...Object.fromEntries(patches), [MISPLACED]: writeDiff(outside) }, setAside: [] };
  return {
    patches: Object.fromEntries(patches),
    setAside: outside.map(({ path }) => ({ repo: '.', path, reason: 'outside' })),
  };
}

/** With one repository a diff may start at its root, where a folder often has the repository's own name. */
async function startsAtRoot(
  files: readonly FileDiff[],
  repo: string,
  holds: (wanted: (file: string) => boolean) => Promise<boolean>,
): Promise<boolean> {
  const inner = files.flatMap((file) => within(file, repo) ?? []);
  const [fromRoot, fromAbove] = [oldPaths(files), oldPaths(inner)];
  if (await holds((file) => fromRoot.has(file))) return true;
  if (await holds((file) => fromAbove.has(file))) return false;
  return inner.length < files.length || holds((file) => file.startsWith(`${repo}/`));
}

/** The files that must be there already. */
function oldPaths(files: readonly FileDiff[]): Set<string> {
  return new Set(files.filter(({ change }) => change !== 'added').map(({ oldPath }) => oldPath));
}
