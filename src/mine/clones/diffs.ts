import { detached, eachRecord } from './read-git.ts';

export interface Span {
  base: { id: string } | undefined;
  head: { id: string };
}

export interface FileChange {
  path: string;
  /** Object ids; undefined where the file is absent. */
  before: string | undefined;
  after: string | undefined;
  isSubmodule: boolean;
}

export const DIFF_TREE: string[] = ['diff-tree', '--stdin', '--always', '--root', '-r', '--no-renames'];

export function diffTreeInput(spans: readonly Span[]): string {
  return spans.map(({ base, head }) => (base ? `${head.id} ${base.id}\n` : `${head.id}\n`)).join('');
}

/** The files that each span changes, from one git process. */
export async function readFileChanges(
  gitDir: string,
  spans: readonly Span[],
  signal?: AbortSignal,
): Promise<FileChange[][]> {
  const changes: FileChange[][] = [];
  const paths = new Map<string, string>();
  const present = (oid: string | undefined): string | undefined => (oid && /[^0]/.test(oid) ? oid : undefined);
  let header: string[] | undefined;
  const options = { input: diffTreeInput(spans), separator: '\0', signal };
  await eachRecord(gitDir, [...DIFF_TREE, '--raw', '-z', '--ignore-submodules=none'], options, (record) => {
    if (header) {
      const [oldMode, newMode, before, after] = header;
      const path = paths.get(record) ?? detached(record);
      paths.set(path, path);
      const isSubmodule = oldMode === '160000' || newMode === '160000';
      changes.at(-1)?.push({ path, before: present(before), after: present(after), isSubmodule });
      header = undefined;
    } else if (record.startsWith(':')) header = record.slice(1).split(' ');
    else changes.push([]);
  });
  return changes;
}

/** The size of each object that the clone has. */
export async function readSizes(
  gitDir: string,
  oids: Iterable<string>,
  signal?: AbortSignal,
): Promise<Map<string, number>> {
  const sizes = new Map<string, number>();
  const input = [...oids].map((oid) => `${oid}\n`).join('');
  await eachRecord(gitDir, ['cat-file', '--batch-check', '--buffer'], { input, separator: '\n', signal }, (line) => {
    const [oid = '', , size] = line.split(' ');
    if (size) sizes.set(oid, Number(size));
  });
  return sizes;
}
