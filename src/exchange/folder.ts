import { mkdir, readdir, rename, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { codeOf, InputError } from '../instance/errors.ts';
import { exists, randomId, removeTree } from '../store/files.ts';
import { type DiskFile, isContent, readDiskFile } from '../store/instance-files.ts';

/** A `folder` is an empty one. */
export interface Entry {
  path: string;
  kind: DiskFile['kind'] | 'folder';
  content: Buffer;
}

export function fileEntry(file: string, content: string | Buffer, kind: Entry['kind'] = 'file'): Entry {
  return { path: file, kind, content: Buffer.from(content) };
}

/** All that a folder holds, in a fixed order. Links are not followed. */
export async function readEntries(dir: string, prefix = ''): Promise<Entry[]> {
  const children = (await readdir(dir, { withFileTypes: true })).filter(({ name }) => isContent(name));
  const entries: Entry[][] = [];
  for (const child of children.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const [source, name] = [path.join(dir, child.name), path.posix.join(prefix, child.name)];
    if (child.isDirectory()) entries.push(await readEntries(source, name));
    else if (child.isFile() || child.isSymbolicLink()) entries.push([{ path: name, ...(await readDiskFile(source)) }]);
  }
  return prefix && entries.length === 0 ? [fileEntry(prefix, '', 'folder')] : entries.flat();
}

/** Entries come from other people's files, and none may be written outside the folder, or through a link. */
export async function writeEntries(dir: string, entries: readonly Entry[]): Promise<void> {
  const fold = (name: string): string => name.normalize().toLowerCase();
  const links = new Set(entries.flatMap((entry) => (entry.kind === 'link' ? fold(entry.path) : [])));
  for (const { path: name, kind, content } of entries) {
    const parts = fold(name).split('/');
    const isOdd = (part: string, at: number): boolean =>
      /^(\.{0,2}|\.git)$|\0/.test(part) || links.has(parts.slice(0, at).join('/'));
    if (parts.some(isOdd)) throw new InputError(`the path ${JSON.stringify(name)} does not stay inside its folder`);
    const file = path.join(dir, name);
    try {
      await mkdir(kind === 'folder' ? file : path.dirname(file), { recursive: true });
      if (kind === 'link') await symlink(content, file);
      else if (kind !== 'folder') await writeFile(file, content, { flag: 'wx', mode: kind === 'file' ? 0o644 : 0o755 });
    } catch (error) {
      if (!['EEXIST', 'ENOTDIR', 'ENAMETOOLONG'].includes(codeOf(error) ?? '')) throw error;
      throw new InputError(`the path ${JSON.stringify(name)} is too long, or clashes with another`);
    }
  }
}

/** Fills a new folder, which then takes the place of `dir` whole, unless `fill` gives false. */
export async function replaceFolder(dir: string, fill: (empty: string) => Promise<boolean>): Promise<void> {
  const fresh = path.join(path.dirname(dir), `.${randomId()}.tmp`);
  const old = `${fresh}.old`;
  await mkdir(fresh);
  try {
    if (!(await fill(fresh))) return;
    if (await exists(dir)) await rename(dir, old);
    await rename(fresh, dir);
    await removeTree(old);
  } finally {
    await removeTree(fresh);
  }
}
