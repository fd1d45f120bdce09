import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { cachedFolder } from '../../store/cache.ts';
import { keyOf } from '../../store/files.ts';
import { packagePath } from '../../store/package.ts';
import { ordinaryFiles, UTC } from '../machine.ts';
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

/** The host's own lists are longer, and say nothing of it. */
const BETTER_ON_HOST = ['services', 'protocols'];
/** Setup is on the host's network. */
const OF_THE_NETWORK = ['hosts', 'resolv.conf', 'nsswitch.conf', 'hostname'];

/** The files of /etc that describe the sandbox, and not the host. */
export interface Etc {
  dir: string;
  names: string[];
}

export async function writeEtc(cacheDir: string, hostNames: readonly string[]): Promise<Etc> {
  const files = {
    ...ordinaryFiles(),
    passwd: `root:x:0:0:root:/root:/bin/sh\nlockstep:x:1000:1000::${HOME}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n`,
    group: 'root:x:0:\nlockstep:x:1000:\nnogroup:x:65534:\n',
    hosts: `127.0.0.1 localhost workspace ${hostNames.join(' ')}\n::1 localhost ip6-localhost ip6-loopback\n`,
  };
  const dir = await cachedFolder(cacheDir, `environments/etc-${keyOf(files)}`, async (empty) => {
    for (const [name, text] of Object.entries(files)) await writeFile(path.join(empty, name), text);
  });
  return { dir, names: Object.keys(files) };
}

export function bubblewrapArguments(options: {
  view: string[];
  mounts: string[];
  etc: Etc;
  network: boolean;
}): string[] {
  const own = (name: string): string[] => ['--ro-bind', path.join(options.etc.dir, name), `/etc/${name}`];
  const hosts = (name: string): string[] => ['--ro-bind-try', `/etc/${name}`, `/etc/${name}`];
  return [
    ...NAMESPACES,
    ...['--die-with-parent', '--new-session'],
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp', '--tmpfs', '/var/tmp', '--tmpfs', SCRATCH],
    ...options.view,
    ...options.mounts,
    ...options.etc.names.filter((name) => !(options.network && OF_THE_NETWORK.includes(name))).flatMap(own),
    ...BETTER_ON_HOST.flatMap(hosts),
    ...['--symlink', UTC, '/etc/localtime', '--symlink', '/proc/mounts', '/etc/mtab', '--symlink', '/run', '/var/run'],
    // What setup wrote elsewhere would be lost without a word, so make that fail.
    ...(options.network
      ? ['--share-net', ...OF_THE_NETWORK.flatMap(hosts), '--remount-ro', '/']
      : ['--hostname', 'workspace', '--cap-add', 'CAP_NET_BIND_SERVICE']),
    ...['--chdir', WORKSPACE, 'sh'],
  ];
}
