import { isUtf8 } from 'node:buffer';
import { isGenerated } from '../analysis/file-roles.ts';
import type { ChangedFile } from '../analysis/source.ts';
import { MODE, readBlobs, type TreeEntry } from '../git/objects.ts';
import { textsOf } from '../workspace/sources.ts';
import { changesOf, type Part, type RepoBase, type Workbench } from '../workspace/workbench.ts';

export interface FileChange extends ChangedFile {
  /** Gives back its bytes. */
  encoding: 'utf8' | 'latin1';
}

/** What an audit reads, whether it came from an instance or from a SWE-bench row. */
export interface Material {
  id: string;
  task: string;
  reference: FileChange[];
  tests: FileChange[];
  /** All the text that the agent can see in the repositories. */
  base: string;
  /** The same, file by file. A row has none. */
  visible: { repo: string; file: string; text: string }[];
  /** Only the lines around the changes are known, of `base` and of each file. */
  fragments: boolean;
  /** By name, each repository's address and base commit where it has them. */
  repos: { name: string; url?: string; commit?: string }[];
}

async function contentOf(repo: RepoBase, entries: (TreeEntry | null | undefined)[]): Promise<(Buffer | undefined)[]> {
  const oids = entries.flatMap((entry) => entry?.oid ?? []);
  const blobs = (await readBlobs(repo.store, oids)).values();
  return entries.map((entry) => (entry ? blobs.next().value : undefined));
}

async function textChanges(repo: RepoBase, part: Part): Promise<FileChange[]> {
  const isPlain = (entry?: TreeEntry | null): boolean => entry?.mode !== MODE.link && entry?.mode !== MODE.submodule;
  const changes = [...changesOf(part)].filter(([file, entry]) => isPlain(entry) && isPlain(repo.files.get(file)));
  const contents = await contentOf(
    repo,
    changes.flatMap(([file, entry]) => [repo.files.get(file), entry]),
  );
  return changes.flatMap(([file], index) => {
    const versions = contents.slice(2 * index, 2 * index + 2);
    if (versions.some((bytes) => bytes?.includes(0))) return [];
    const encoding = versions.every((bytes) => !bytes || isUtf8(bytes)) ? 'utf8' : 'latin1';
    const [before, after] = versions.map((bytes) => bytes?.toString(encoding));
    return [{ repo: repo.name, file, before, after, encoding }];
  });
}

export async function materialOf(bench: Pick<Workbench, 'instance' | 'repos'>): Promise<Material> {
  const { id, task, manifest } = bench.instance;
  const material: Material = { id, task, reference: [], tests: [], base: '', visible: [], fragments: false, repos: [] };
  for (const repo of bench.repos) {
    const { url, commit, access } = manifest.repos[repo.name] ?? {};
    material.repos.push({ name: repo.name, url, commit });
    material.reference.push(...(await textChanges(repo, repo.reference)));
    material.tests.push(...(await textChanges(repo, repo.hiddenTests)));
    if (access === 'hidden') continue;
    for (const [file, text] of await textsOf(repo, (name) => !isGenerated(name))) {
      material.base += `${file}\n${text}\n`;
      material.visible.push({ repo: repo.name, file, text });
    }
  }
  return material;
}
