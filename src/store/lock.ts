import { mkdir, readdir, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../instance/errors.ts';
import { isAbandoned, OWNER } from './cache.ts';
import { exists, randomId, unlessMissing } from './files.ts';

/**
 * Takes the folder `dir` for this caller alone, and gives the function that frees it.
 * The lock names its process, so a killed holder frees it at once; a lease would make a resumed run wait.
 */
export async function takeLock(dir: string, options: { wait: boolean }): Promise<() => Promise<void>> {
  const lock = path.join(dir, '.lock');
  const holder = `${OWNER}-${randomId()}`;
  const claim = path.join(dir, `.claim-${holder}`);
  await mkdir(claim, { recursive: true });
  try {
    await writeFile(path.join(claim, holder), '');
    while (!(await tryToTake(claim, lock))) {
      if (!options.wait) {
        throw new InputError(`${dir} is in use by another Lockstep process. If there is none, remove ${lock}.`);
      }
      await sleep(50);
    }
  } finally {
    await rm(claim, { recursive: true, force: true });
  }
  return async () => {
    await rm(path.join(lock, holder), { force: true });
    // The next holder may be in already.
    await rmdir(lock).catch(() => {});
  };
}

export async function withLock<T>(dir: string, options: { wait: boolean }, action: () => Promise<T>): Promise<T> {
  const release = await takeLock(dir, options);
  try {
    return await action();
  } finally {
    await release();
  }
}

/** A rename replaces an empty folder but not a full one, so one claim wins. */
async function tryToTake(claim: string, lock: string): Promise<boolean> {
  for (const holder of (await unlessMissing(readdir(lock))) ?? []) {
    if (isAbandoned(holder)) await rm(path.join(lock, holder), { force: true });
  }
  try {
    await rename(claim, lock);
    return true;
  } catch (error) {
    if (!(await exists(claim))) throw error;
    return false;
  }
}
