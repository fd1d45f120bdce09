import { createHash } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { deflateSync } from 'node:zlib';
import { exists, randomId, readIfPresent, writeAtomically } from '../store/files.ts';
import { type DiskFile, listFiles, readDiskFile } from '../store/instance-files.ts';
import { git, gitBytes, tryGit } from './git.ts';
import { isObjectId, MODE, type TreeEntry } from './objects.ts';
import { whyUnwritable } from './writable.ts';

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

/** What each changed path becomes. Null deletes it. */
export type Changes = ReadonlyMap<string, TreeEntry | null>;

export type Applied = { changes: Changes } | { error: string };

/** A tree in a bare repository of ours. No work tree is involved, so no filter or line-ending rule can alter a byte. */
export interface Tree {
  store: string;
  tree: string;
}

export function blobId(content: Buffer): string {
  return createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
}

export async function writeBlob(store: string, content: Buffer): Promise<string> {
  const oid = blobId(content);
  const file = path.join(store, 'objects', oid.slice(0, 2), oid.slice(2));
  const object = Buffer.concat([Buffer.from(`blob ${content.length}\0`), content]);
  if (!(await exists(file))) await writeAtomically(file, deflateSync(object, { level: 1 }));
  return oid;
}

export function sameEntry(a: TreeEntry | null | undefined, b: TreeEntry | null | undefined): boolean {
  return a?.oid === b?.oid && a?.mode === b?.mode;
}

export function kindOfMode(mode: string): DiskFile['kind'] {
  if (mode === MODE.link) return 'link';
  return mode === MODE.executable ? 'executable' : 'file';
}

/** The changes that have content: no deletion, and no submodule. */
export function filesWritten(changes: Changes): ({ file: string } & TreeEntry)[] {
  return [...changes].flatMap(([file, entry]) => (entry && entry.mode !== MODE.submodule ? { file, ...entry } : []));
}

/** Stores every file of a folder. */
export async function storeFolder(store: string, dir: string): Promise<Map<string, TreeEntry>> {
  const entries = new Map<string, TreeEntry>();
  for (const file of await listFiles(dir)) {
    const { kind, content } = await readDiskFile(path.join(dir, file));
    entries.set(file, { mode: MODE[kind], oid: await writeBlob(store, content) });
  }
  return entries;
}

/** `keep` saves the tree's index, which spares each later use a process. */
async function withIndex<T>(
  { store, tree }: Tree,
  keep: boolean,
  use: (env: Record<string, string>) => Promise<T>,
): Promise<T> {
  const env = { GIT_INDEX_FILE: path.join(store, `index-${randomId()}`) };
  const kept = path.join(store, 'indexes', tree);
  try {
    const index = await readIfPresent(kept);
    if (index) await writeFile(env.GIT_INDEX_FILE, index);
    else await git(store, ['read-tree', tree], { env });
    if (keep && !index) await writeAtomically(kept, await readFile(env.GIT_INDEX_FILE));
    return await use(env);
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}

/** The paths in an index file from elsewhere. One that git cannot read has none. */
export async function indexedPaths(store: string, index: Buffer): Promise<string[]> {
  const env = { GIT_INDEX_FILE: path.join(store, `index-${randomId()}`) };
  try {
    await writeFile(env.GIT_INDEX_FILE, index);
    // Git trusts an index, and may crash on one that is damaged.
    const listed = await tryGit(store, ['ls-files', '-z'], { env }).catch(() => undefined);
    return listed?.exitCode === 0 ? listed.stdout.toString().split('\0') : [];
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}

/**
 * One exact, all-or-nothing application: no fuzz, no second strategy. Unless it is told, git takes a hunk without
 * context to be at the start or the end of its file.
 */
export async function applyPatch(base: Tree, patch: Buffer, { hasContext = true } = {}): Promise<Applied> {
  if (patch.every((byte) => byte <= 0x20)) return { changes: new Map() };
  return withIndex(base, isObjectId(base.tree), async (env) => {
    const flags = ['--cached', '--whitespace=nowarn', ...(hasContext ? [] : ['--unidiff-zero'])];
    const applied = await tryGit(base.store, ['apply', ...flags, '-'], { env, input: patch });
    if (applied.exitCode !== 0) return { error: applied.stderr.replace(/^(error|fatal): /gm, '').slice(0, 2000) };
    const raw = await git(base.store, ['diff-index', '--cached', '-z', '--no-renames', base.tree], { env });
    const changes = new Map<string, TreeEntry | null>();
    for (const [, mode = '', oid = '', file = ''] of raw.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]*)\0/g)) {
      changes.set(file, Number(mode) === 0 ? null : { mode, oid });
    }
    const error = await whyUnwritable(base.store, changes);
    return error ? { error } : { changes };
  });
}

export async function treeWith(base: Tree, changes: Changes): Promise<string> {
  if (changes.size === 0) return base.tree;
  const gone = { mode: '0', oid: '0'.repeat(40) };
  const input = [...changes]
    .map(([file, entry]) => `${(entry ?? gone).mode} ${(entry ?? gone).oid}\t${file}\0`)
    .join('');
  return withIndex(base, false, async (env) => {
    await git(base.store, ['update-index', '-z', '--index-info'], { env, input });
    return git(base.store, ['write-tree'], { env });
  });
}

/** The diff that `applyPatch` turns back into these changes. */
export async function patchOf(base: Tree, changes: Changes): Promise<Buffer> {
  if (changes.size === 0) return Buffer.alloc(0);
  return gitBytes(base.store, [
    'diff-tree',
    '-p',
    '--binary',
    '--no-renames',
    base.tree,
    await treeWith(base, changes),
  ]);
}

/** A three-way merge in which `theirs` wins every conflict. Binary files are taken from `theirs` whole. */
export async function mergeFile(
  store: string,
  versions: { base: Buffer; ours: Buffer; theirs: Buffer },
): Promise<Buffer> {
  const stem = path.join(store, `merge-${randomId()}`);
  const sides = ['ours', 'base', 'theirs'] as const;
  try {
    for (const side of sides) await writeAtomically(`${stem}-${side}`, versions[side]);
    const merged = await tryGit(store, ['merge-file', '-p', '--theirs', ...sides.map((side) => `${stem}-${side}`)]);
    return merged.exitCode === 0 ? merged.stdout : versions.theirs;
  } finally {
    for (const side of sides) await rm(`${stem}-${side}`, { force: true });
  }
}
