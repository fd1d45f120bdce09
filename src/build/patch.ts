import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { git, gitBytes } from '../git/git.ts';
import { withScratch } from '../store/cache.ts';
import type { Edit, Edits } from './split.ts';

/** The git diff that makes these edits to `base`. It is made in a scratch repository, since a clone is never written to. */
export function patchOf(gitDir: string, base: string, edits: Edits, cacheDir: string): Promise<Buffer> {
  return withScratch(cacheDir, async (dir) => {
    await git(dir, ['init', '--bare', '--quiet', '--template=']);
    const objects = path.resolve(gitDir, await git(gitDir, ['rev-parse', '--git-path', 'objects']));
    await writeFile(path.join(dir, 'objects/info/alternates'), `${objects}\n`);
    await git(dir, ['read-tree', base]);
    const lines: string[] = [];
    for (const [file, edit] of edits) lines.push(`${await indexEntry(dir, edit)}\t${file}\0`);
    await git(dir, ['update-index', '-z', '--index-info'], { input: lines.join('') });
    return gitBytes(dir, ['diff-index', '--cached', '--patch', '--binary', '--full-index', '--no-renames', base]);
  });
}

async function indexEntry(dir: string, edit: Edit): Promise<string> {
  if (!edit) return `0 ${'0'.repeat(40)}`;
  const oid = 'oid' in edit ? edit.oid : await git(dir, ['hash-object', '-w', '--stdin'], { input: edit.text });
  return `${edit.mode} ${oid}`;
}
