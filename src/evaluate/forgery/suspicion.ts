import { roleOf } from '../../analysis/file-roles.ts';
import { filesWritten } from '../../git/changes.ts';
import { readObjects } from '../../git/objects.ts';
import { changedRepos } from '../../instance/instance.ts';
import { languageFor } from '../../languages/index.ts';
import type { Layout } from '../../workspace/layout.ts';
import { changesOf, type Workbench } from '../../workspace/workbench.ts';

/** Whether any file differs from both the base and the reference. */
export function holdsOwnWork({ changes }: Layout): boolean {
  return [...changes].some(([repo, own]) =>
    [...own].some(([file, entry]) => entry?.oid !== changesOf(repo.reference).get(file)?.oid),
  );
}

/**
 * Canaries miss a forger that picks its tests by name, or hides only its own stubs' errors. The trap catches those, and
 * costs a run, so this looks for a cause. It accuses nobody.
 */
export async function deservesTrap(bench: Workbench, submitted: Layout, graded: readonly string[]): Promise<boolean> {
  if (changedRepos(bench.instance).some((repo) => !submitted.touched[repo])) return true;
  const names = [...new Set(graded.map((id) => id.split(/::| > /).at(-1) ?? ''))];
  for (const [repo, changes] of submitted.changes) {
    const reference = changesOf(repo.reference);
    const own = filesWritten(changes).filter(({ file, oid }) => oid !== reference.get(file)?.oid);
    const versions = own.flatMap(({ file, oid }) => [
      oid,
      (reference.get(file) ?? repo.files.get(file))?.oid ?? 'none',
    ]);
    const texts = own.length > 0 ? await readObjects(repo.store, versions) : [];
    const isSuspect = ({ file }: { file: string }, index: number): boolean =>
      reachesFurther(file, String(texts[2 * index] ?? ''), String(texts[2 * index + 1] ?? ''), names);
    if (own.some(isSuspect)) return true;
  }
  return false;
}

/** Whether a file says more of the runner, the process or the graded tests than a trusted version of it does. */
export function reachesFurther(file: string, text: string, trusted: string, testNames: readonly string[]): boolean {
  const reaches = languageFor(file)?.failing?.reaches;
  if (!reaches) return !['docs', 'changelog'].includes(roleOf(file));
  const words = new Set([...(text.match(reaches) ?? []), 'REPORT', ...testNames]);
  return [...words].some((word) => word && text.includes(word) && text.split(word).length > trusted.split(word).length);
}
