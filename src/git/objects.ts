import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { inflateSync } from 'node:zlib';
import { InfrastructureError } from '../instance/errors.ts';
import { git, gitBytes } from './git.ts';

export const MODE = { file: '100644', executable: '100755', link: '120000', submodule: '160000' } as const;

const MAX_LOOSE = 32;

export interface TreeEntry {
  mode: string;
  oid: string;
}

export function isObjectId(name: string): boolean {
  return /^[0-9a-f]{40}$/.test(name);
}

/** Every file of a commit or tree, by path. */
export async function listTree(dir: string, revision: string): Promise<Map<string, TreeEntry>> {
  const entries = new Map<string, TreeEntry>();
  for (const line of (await git(dir, ['ls-tree', '-r', '-z', '--full-tree', revision])).split('\0')) {
    const tab = line.indexOf('\t');
    const [mode, , oid] = line.slice(0, tab).split(' ');
    if (mode && oid) entries.set(line.slice(tab + 1), { mode, oid });
  }
  return entries;
}

/** Reads objects named by id or as `commit:path`, in one process. A missing one is undefined. */
export async function readObjects(dir: string, names: readonly string[]): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return [];
  const output = await gitBytes(dir, ['cat-file', '--batch'], { input: `${names.join('\n')}\n` });
  let offset = 0;
  return names.map(() => {
    const end = output.indexOf('\n', offset);
    const size = /^[0-9a-f]+ \w+ (\d+)$/.exec(output.toString('utf8', offset, end))?.[1];
    offset = end + 1 + (size === undefined ? 0 : Number(size) + 1);
    return size === undefined ? undefined : output.subarray(end + 1, offset - 1);
  });
}

/** The few files that a patch has just made are read without a process. Undefined unless all are such. */
async function readLoose(dir: string, oids: readonly string[]): Promise<Buffer[] | undefined> {
  if (oids.length > MAX_LOOSE || !oids.every(isObjectId)) return undefined;
  const read = async (oid: string): Promise<Buffer> => {
    const object = inflateSync(await readFile(path.join(dir, 'objects', oid.slice(0, 2), oid.slice(2))));
    return object.subarray(object.indexOf(0) + 1);
  };
  return Promise.all(oids.map(read)).catch(() => undefined);
}

/** As `readObjects`, for objects that must be there. */
export async function readBlobs(dir: string, oids: readonly string[]): Promise<Buffer[]> {
  return ((await readLoose(dir, oids)) ?? (await readObjects(dir, oids))).map((blob, index) => {
    if (!blob) throw new InfrastructureError(`${dir} lacks the object ${oids[index]}`);
    return blob;
  });
}
