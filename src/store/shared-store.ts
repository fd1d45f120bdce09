import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { InfrastructureError } from '../instance/errors.ts';
import { readIfPresent, sha256, unlessMissing, writeAtomically } from './files.ts';

/** Storage that a client and its workers all reach. Keys are paths made by Lockstep. */
export interface SharedStore {
  readonly address: string;
  get(key: string): Promise<Buffer | undefined>;
  put(key: string, content: Buffer): Promise<void>;
  /** The keys directly under a folder. */
  list(folder: string): Promise<string[]>;
}

/** `address` is a folder, or `s3://BUCKET/PREFIX`. */
export async function openSharedStore(address: string): Promise<SharedStore> {
  if (address.startsWith('s3://')) return new (await import('./s3.ts')).S3Store(address);
  const root = path.resolve(address);
  return {
    address: root,
    get: (key) => readIfPresent(path.join(root, key)),
    put: (key, content) => writeAtomically(path.join(root, key), content),
    list: async (folder) =>
      ((await unlessMissing(readdir(path.join(root, folder)))) ?? [])
        .filter((name) => !name.startsWith('.'))
        .map((name) => `${folder}/${name}`),
  };
}

function blobKey(hash: string): string {
  return `blobs/${hash.slice(0, 2)}/${hash}`;
}

/** Stores bytes under their hash, and gives it. */
export async function putBlob(store: SharedStore, content: Buffer): Promise<string> {
  const hash = sha256(content);
  await store.put(blobKey(hash), content);
  return hash;
}

export async function getBlob(store: SharedStore, hash: string): Promise<Buffer> {
  const content = /^[0-9a-f]{64}$/.test(hash) ? await store.get(blobKey(hash)) : undefined;
  if (!content) {
    throw new InfrastructureError(`${store.address} lacks ${hash}. The client and every worker need the same --store.`);
  }
  if (sha256(content) !== hash) throw new InfrastructureError(`${blobKey(hash)} in ${store.address} is damaged`);
  return content;
}
