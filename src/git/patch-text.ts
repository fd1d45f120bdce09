import { decode, isUtf16 } from '../store/input.ts';
import { type FileDiff, readDiff, writeDiff } from './diff.ts';

const BYTE_ORDER_MARK = '\xef\xbb\xbf';
const ESCAPE = '\x1b';
const COLOURED_HEADER = new RegExp(`^${ESCAPE}\\[[\\d;]*m(diff --git|---) `, 'm');
const COLOUR = new RegExp(`${ESCAPE}\\[[\\d;]*m`, 'g');

/**
 * Undoes what saving did to a patch: UTF-16, a byte-order mark, a terminal's colours, a lost last newline, or CRLF on
 * git's own lines. Nothing is trimmed, and the CRLF of a patched file stays.
 */
export function restorePatch(saved: Buffer): Buffer {
  const bytes = isUtf16(saved) ? Buffer.from(decode(saved)) : saved;
  let text = bytes.toString('latin1');
  if (text.startsWith(BYTE_ORDER_MARK)) text = text.slice(BYTE_ORDER_MARK.length);
  if (COLOURED_HEADER.test(text)) text = text.replace(COLOUR, '');
  if (/^(?:diff --git |\+\+\+ )[^\n]*/m.exec(text)?.[0].endsWith('\r')) text = text.replaceAll('\r\n', '\n');
  if (text !== '' && !text.endsWith('\n')) text += '\n';
  return Buffer.from(text, 'latin1');
}

/** The file as a diff from the root of `repo` would have it, or undefined if it lies elsewhere. */
export function within(file: FileDiff, repo: string): FileDiff | undefined {
  const inner = (path: string): string | undefined => {
    const names = path.replace(/^\.\//, '').split('/');
    const at = names.indexOf(repo);
    return at === 0 || (at > 0 && path.startsWith('/')) ? names.slice(at + 1).join('/') : undefined;
  };
  const [path, oldPath] = [inner(file.path), inner(file.oldPath)];
  return path && oldPath ? { ...file, path, oldPath } : undefined;
}

/** Splits one diff whose paths begin with a repository's name. `outside` holds the files that belong to none. */
export function splitByRepo(
  patch: Buffer,
  repos: readonly string[],
): { patches: Map<string, Buffer>; outside: FileDiff[] } {
  const parts = new Map<string, FileDiff[]>(repos.map((repo) => [repo, []]));
  const outside: FileDiff[] = [];
  for (const file of readDiff(patch)) {
    // In `diff -ru wire.orig wire`, the repository's name is the prefix.
    const prefixed = repos.find((repo) => file.prefix.length > 2 && `/${file.prefix}`.endsWith(`/${repo}/`));
    const repo = prefixed ?? repos.find((name) => within(file, name));
    if (repo) parts.get(repo)?.push(prefixed ? file : (within(file, repo) ?? file));
    else outside.push(file);
  }
  const patches = [...parts].filter(([, files]) => files.length > 0);
  return { patches: new Map(patches.map(([repo, files]) => [repo, writeDiff(files)])), outside };
}
