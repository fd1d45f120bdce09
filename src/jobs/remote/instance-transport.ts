import path from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar';
import { resolveUrl } from '../../git/checkout.ts';
import { InputError } from '../../instance/errors.ts';
import type { Instance } from '../../instance/instance.ts';
import { packFiles } from '../../sandbox/archive.ts';
import type { SandboxFile } from '../../sandbox/sandbox.ts';
import { cachedFolder } from '../../store/cache.ts';
import { listFiles, readDiskFile } from '../../store/instance-files.ts';
import { type LoadOptions, loadInstance } from '../../store/instances.ts';
import { getBlob, putBlob, type SharedStore } from '../../store/shared-store.ts';
import type { PackedInstance } from './protocol.ts';

/** These change while the instance stays the same, and its archive must not. */
const RESULTS = /^((verification|audit|blind-trials)\.json$|task\.(draft|findings)\.md$|challenge\/|\.\w+\.tmp$)/;

export async function sendInstance(store: SharedStore, { dir, digest }: Instance): Promise<PackedInstance> {
  const files: SandboxFile[] = [];
  for (const file of await listFiles(dir)) {
    if (!RESULTS.test(file)) files.push({ path: file, ...(await readDiskFile(path.join(dir, file))) });
  }
  return { blob: await putBlob(store, packFiles(files)), digest, origin: dir };
}

/** The worker reads the folder for itself, so its own rules on host access apply. */
export async function receiveInstance(
  store: SharedStore,
  { blob, digest, origin }: PackedInstance,
  options: LoadOptions & { cacheDir: string },
): Promise<Instance> {
  const dir = await cachedFolder(options.cacheDir, `instances/${blob}`, async (cwd) => {
    await pipeline(Readable.from(await getBlob(store, blob)), extract({ cwd, preserveOwner: false }));
  });
  const instance = await loadInstance(dir, options);
  if (instance.digest !== digest) {
    throw new InputError(
      `${origin} did not reach the worker whole: it changed meanwhile, or has links that leave its folder`,
    );
  }
  for (const repo of Object.values(instance.manifest.repos)) repo.url &&= resolveUrl(repo.url, origin);
  return instance;
}
