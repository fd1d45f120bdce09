import { mkdir, readdir, rename } from 'node:fs/promises';
import { homedir, hostname } from 'node:os';
import path from 'node:path';
import { codeOf } from '../instance/errors.ts';
import { exists, keyOf, randomId, removeTree, unlessMissing } from './files.ts';

export function defaultCacheDir(env: NodeJS.ProcessEnv = process.env): string {
  return path.resolve(
    env.LOCKSTEP_CACHE || path.join(env.XDG_CACHE_HOME || path.join(homedir(), '.cache'), 'lockstep'),
  );
}

const CACHE_FOLDERS = [
  'checkouts',
  'environments',
  'evaluations',
  'github',
  'instances',
  'mirrors',
  'shared',
  'workflows',
];
const MACHINE = keyOf(hostname()).slice(0, 8);

/** Marks what this process makes, so that `clean` can tell leftovers from work in progress. */
export const OWNER = `${MACHINE}-${process.pid}`;

/** Whether the name begins with the mark of a process of this machine that has ended. */
export function isAbandoned(name: string): boolean {
  const [machine, pid] = name.split('-');
  if (machine !== MACHINE) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

function scratchRoot(cacheDir: string): string {
  return path.join(cacheDir, 'scratch');
}

export async function makeScratch(cacheDir: string): Promise<string> {
  const dir = path.join(scratchRoot(cacheDir), `${OWNER}-${randomId()}`);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  return dir;
}

export async function withScratch<T>(cacheDir: string, use: (dir: string) => Promise<T>): Promise<T> {
  const dir = await makeScratch(cacheDir);
  try {
    return await use(dir);
  } finally {
    await removeTree(dir);
  }
}

const filling = new Map<string, Promise<string>>();

/** The cached folder `entry`, made by `fill` if need be. It appears whole or not at all; of two processes, one wins. */
export function cachedFolder(cacheDir: string, entry: string, fill: (dir: string) => Promise<void>): Promise<string> {
  const target = path.join(cacheDir, entry);
  const pending = filling.get(target) ?? fillOnce(cacheDir, target, fill).finally(() => filling.delete(target));
  filling.set(target, pending);
  return pending;
}

async function fillOnce(cacheDir: string, target: string, fill: (dir: string) => Promise<void>): Promise<string> {
  if (await exists(target)) return target;
  await withScratch(cacheDir, async (dir) => {
    await fill(dir);
    await mkdir(path.dirname(target), { recursive: true });
    await rename(dir, target).catch(async (error: unknown) => {
      if (!(await exists(target))) throw error;
    });
  });
  return target;
}

/** Removes the working folders of processes that were killed, and gives their number. */
export async function removeAbandonedScratch(cacheDir: string): Promise<number> {
  const names = ((await unlessMissing(readdir(scratchRoot(cacheDir)))) ?? []).filter(isAbandoned);
  for (const name of names) await removeTree(path.join(scratchRoot(cacheDir), name));
  return names.length;
}

/** Only our own folders go: the cache may have been pointed at a folder that holds other things. */
export async function emptyCache(cacheDir: string): Promise<number> {
  const names = ((await unlessMissing(readdir(cacheDir))) ?? []).filter((name) => CACHE_FOLDERS.includes(name));
  // Moved first, so that an interrupted removal leaves no half of an entry in place.
  await withScratch(cacheDir, async (bin) => {
    for (const name of names) await rename(path.join(cacheDir, name), path.join(bin, name));
  });
  return names.length;
}
