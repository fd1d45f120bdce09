import type { Changes } from '../git/changes.ts';
import { MODE, readBlobs } from '../git/objects.ts';
import { InputError } from '../instance/errors.ts';
import type { PatchSet } from '../instance/instance.ts';
import { layOut } from './layout.ts';
import type { RepoBase, Workbench } from './workbench.ts';

/** A repository's text files as they would be graded, before the hidden tests. A patch that does not apply changes none. */
export async function readSources(
  bench: Workbench,
  name: string,
  patch: PatchSet[string] | undefined,
  wanted: (path: string) => boolean,
): Promise<Map<string, string>> {
  const repo = bench.repos.find((candidate) => candidate.name === name);
  if (!repo) throw new InputError(`${bench.instance.id} has no repository "${name}"`);
  const changes = patch ? (await layOut(bench, { [name]: patch })).changes.get(repo) : undefined;
  return textsOf(repo, wanted, changes);
}

export async function textsOf(
  repo: RepoBase,
  wanted: (path: string) => boolean,
  changes?: Changes,
): Promise<Map<string, string>> {
  const files = [...new Map([...repo.files, ...(changes ?? [])])].flatMap(([file, entry]) =>
    entry && entry.mode !== MODE.submodule && entry.mode !== MODE.link && wanted(file) ? [{ file, ...entry }] : [],
  );
  const contents = await readBlobs(
    repo.store,
    files.map(({ oid }) => oid),
  );
  return new Map(
    files.flatMap(({ file }, index) => (contents[index]?.includes(0) ? [] : [[file, String(contents[index])]])),
  );
}
