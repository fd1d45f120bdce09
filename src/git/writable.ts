import { MODE, readBlobs, type TreeEntry } from './objects.ts';

const NAME_BYTES = 255;
/** Linux takes 4,095 bytes, and the workspace's own path is among them. */
const PATH_BYTES = 3_500;

export function isTooLong(file: string): boolean {
  return Buffer.byteLength(file) > PATH_BYTES || file.split('/').some((name) => Buffer.byteLength(name) > NAME_BYTES);
}

/** Git stores paths and links that no file system holds. Left to the sandbox, they would pass for its failure. */
export async function whyUnwritable(
  store: string,
  changes: ReadonlyMap<string, TreeEntry | null>,
): Promise<string | undefined> {
  const written = [...changes].flatMap(([file, entry]) => (entry ? { file, ...entry } : []));
  const long = written.find(({ file }) => isTooLong(file));
  if (long) return `${long.file.slice(0, 200)}: the path is too long for a file system`;
  const links = written.filter(({ mode }) => mode === MODE.link);
  const targets = await readBlobs(
    store,
    links.map(({ oid }) => oid),
  );
  const broken = links[targets.findIndex((target) => !target[0] || target.length > PATH_BYTES)];
  return broken && `${broken.file}: the link's target is empty or too long`;
}
