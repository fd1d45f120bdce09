import { execFile } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { packagePath } from '../../store/package.ts';
import { SCRATCH, WORKSPACE } from '../session.ts';

export const HOME = '/home/lockstep';
export const MEMORY_FOLDERS: readonly string[] = ['/', '/dev', '/tmp', '/var/tmp', SCRATCH];

/** `overlay` is bubblewrap with copy-on-write workspaces; `copy` is bubblewrap without; `none` is the bare host. */
export type Isolation = 'overlay' | 'copy' | 'none';

// Never root inside, whoever runs us: installers would try to hand files to other users, and there are none.
const NAMESPACES = '--unshare-all --unshare-user --uid 1000 --gid 1000 --cap-drop ALL'.split(' ');

export async function probeIsolation(): Promise<Isolation> {
  const works = (...args: string[]): Promise<boolean> =>
    promisify(execFile)('bwrap', [...NAMESPACES, '--ro-bind', '/', '/', '--proc', '/proc', ...args, 'true'], {
      timeout: 30_000,
    }).then(
      () => true,
      () => false,
    );
  if (await works('--overlay-src', packagePath('assets'), '--tmp-overlay', '/tmp')) return 'overlay';
  return (await works()) ? 'copy' : 'none';
}

/** Writes the few files of /etc that describe the sandbox, and not the host. */
export async function writeEtc(dir: string, hostNames: readonly string[]): Promise<void> {
  await mkdir(dir, { recursive: true });
  const files = {
    passwd: `lockstep:x:1000:1000::${HOME}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n`,
    group: 'lockstep:x:1000:\nnogroup:x:65534:\n',
    hosts: `127.0.0.1 localhost workspace ${hostNames.join(' ')}\n::1 localhost\n`,
  };
  for (const [name, text] of Object.entries(files)) await writeFile(path.join(dir, name), text);
}

export function bubblewrapArguments(options: {
  view: string[];
  mounts: string[];
  etc: string;
  network: boolean;
}): string[] {
  const own = (name: string): string[] => ['--ro-bind', path.join(options.etc, name), `/etc/${name}`];
  const hosts = (name: string): string[] => ['--ro-bind-try', `/etc/${name}`, `/etc/${name}`];
  return [
    ...NAMESPACES,
    ...['--die-with-parent', '--new-session'],
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp', '--tmpfs', '/var/tmp', '--tmpfs', SCRATCH],
    ...options.view,
    ...options.mounts,
    ...['passwd', 'group'].flatMap(own),
    // What setup wrote elsewhere would be lost without a word, so make that fail.
    ...(options.network
      ? ['--share-net', ...['hosts', 'resolv.conf'].flatMap(hosts), '--remount-ro', '/']
      : ['--hostname', 'workspace', '--cap-add', 'CAP_NET_BIND_SERVICE', ...own('hosts')]),
    ...['--chdir', WORKSPACE, 'sh'],
  ];
}
