import { execFile } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { InfrastructureError } from '../../instance/errors.ts';
import { WORKSPACE } from '../session.ts';
import { HOME } from './bubblewrap.ts';

/** Keeps links, modes and times, and shares blocks where the file system can. */
export async function copyTree(source: string, target: string): Promise<void> {
  await mkdir(target, { recursive: true });
  const flags = process.platform === 'linux' ? ['-a', '--reflink=auto'] : ['-a'];
  await promisify(execFile)('cp', [...flags, `${source}/.`, target]).catch((error: Error) => {
    throw new InfrastructureError(`could not copy ${source}: ${error.message.trim().split('\n').at(-1)}`);
  });
}

/** Where a session's /workspace and home come from. Each layout holds the folders `workspace` and `home`. */
export type Storage =
  /** The folder itself. */
  | { kind: 'direct'; dir: string }
  /** Changes live in memory, and end with the session's processes. */
  | { kind: 'throwaway'; lower: string }
  /** Changes are kept in `upper`, so that they can be read after every process is gone. */
  | { kind: 'overlay'; lower: string; upper: string };

/** A repository in `separate` gets a mount of its own, which can then be made read-only. */
export async function mountArguments(storage: Storage, separate: readonly string[]): Promise<string[]> {
  const places = [
    ['workspace', WORKSPACE],
    ['home', HOME],
    ...separate.map((repo) => [`workspace/${repo}`, `${WORKSPACE}/${repo}`]),
  ];
  const mounts: string[] = [];
  for (const [index, [source = '', target = '']] of places.entries()) {
    if (storage.kind === 'direct') {
      mounts.push('--bind', path.join(storage.dir, source), target);
      continue;
    }
    mounts.push('--overlay-src', path.join(storage.lower, source));
    if (storage.kind === 'throwaway') {
      mounts.push('--tmp-overlay', target);
      continue;
    }
    const layer = [path.join(storage.upper, `upper-${index}`), path.join(storage.upper, `work-${index}`)];
    for (const dir of layer) await mkdir(dir, { recursive: true });
    mounts.push('--overlay', ...layer, target);
  }
  return mounts;
}
