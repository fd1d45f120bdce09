import { stat } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import path from 'node:path/posix';
import type { Readable } from 'node:stream';
import type Docker from 'dockerode';
import { z } from 'zod';
import { once } from '../../common/memory.ts';
import { InputError } from '../../instance/errors.ts';
import type { Origin, SharedMount } from '../../instance/service.ts';
import { MAX_FILE_BYTES } from '../../store/compose/tree.ts';
import { isWithin, keyOf, unlessMissing } from '../../store/files.ts';
import { readInput } from '../../store/input.ts';
import { packFiles, readArchive } from '../archive.ts';
import { WORKSPACE } from '../session.ts';
import type { RepoFiles } from './build-context.ts';
import { call, callUnless, versionOf } from './engine.ts';
import { tarOfFolder } from './images.ts';
import type { Project } from './project.ts';

/** Where the instance's own files lie in the helper. */
const COPIES = '/lockstep-files';
/** From this version of its API, an engine mounts a part of a volume, and itself keeps links from leading out. */
const SUBPATH_API = 1.45;

const statSchema = z.object({ linkTarget: z.string().default(''), mode: z.number() });
const IS_LINK = 2 ** 27;

export interface FilesSite {
  project: Project;
  image: { Image: string; platform?: string | undefined };
  /** The workspace's volumes, all writable. */
  mounts(): Promise<Docker.MountSettings[]>;
  readonly: readonly string[];
}

/**
 * The files that services mount and are built from, which all lie in the project's volumes. They are reached through
 * a container that is never started, so nothing that runs in the environment has a say in what is read.
 */
export class SharedFiles implements RepoFiles {
  private readonly site: FilesSite;
  private readonly laid = new Map<string, Promise<string>>();
  private helping: Promise<{ container: Docker.Container; volumes: Docker.MountSettings[] }> | undefined;

  constructor(site: FilesSite) {
    this.site = site;
  }

  async read(file: string): Promise<Buffer | undefined> {
    const real = await this.resolve(path.join(WORKSPACE, file), WORKSPACE);
    const archive = await this.get(real);
    if (!archive) return undefined;
    let content: Buffer | undefined;
    let isTooLarge = false;
    const reading = readArchive(archive, (entry) => {
      if (entry.path !== path.basename(real)) return undefined;
      isTooLarge = entry.size > MAX_FILE_BYTES;
      return isTooLarge ? undefined : (bytes) => (content = bytes);
    });
    await call(`read ${file}`, reading);
    if (isTooLarge) throw new InputError(`${file} has more than ${MAX_FILE_BYTES} bytes`);
    return content;
  }

  async archive(file: string): Promise<Readable | undefined> {
    return this.get(await this.resolve(path.join(WORKSPACE, file), WORKSPACE));
  }

  /** Without that, the engine is given a path of its own machine, and would follow any link that it found there. */
  async mountsSafely(): Promise<boolean> {
    return Number((await versionOf(this.site.project.docker)).ApiVersion) >= SUBPATH_API;
  }

  /** Copies the instance's files in, once, so that all who mount them share them. Gives their place in the helper. */
  lay(origin: Exclude<Origin, { kind: 'repo' }>): Promise<string> {
    const place = origin.kind === 'copy' ? path.join(COPIES, 'copy', origin.source) : `${COPIES}/${keyOf(origin)}`;
    return once(this.laid, place, async () => {
      const archive = await archiveOf(origin, path.relative(COPIES, place));
      if (archive) await this.put(archive, COPIES);
      return place;
    });
  }

  async mountFor({ target: Target, readOnly, ...origin }: SharedMount): Promise<Docker.MountSettings> {
    const [given, root] =
      origin.kind === 'repo' ? [path.join(WORKSPACE, origin.path), WORKSPACE] : [await this.lay(origin), COPIES];
    const real = await this.resolve(given, root);
    // As Compose does, a folder is made where there is nothing.
    if (!(await this.stat(real))) {
      await this.put(packFiles([{ path: path.relative(root, real), content: Buffer.alloc(0), folder: true }]), root);
    }
    const volume = (await this.helper()).volumes.findLast((each) => isWithin(each.Target, real));
    if (!volume) throw new Error(`${real} lies in no volume`);
    const Subpath = path.relative(volume.Target, real);
    const ReadOnly = readOnly || this.site.readonly.some((repo) => isWithin(`${WORKSPACE}/${repo}`, real));
    if (await this.mountsSafely()) {
      const VolumeOptions = { NoCopy: true, Subpath } as Docker.MountSettings['VolumeOptions'];
      return { Type: 'volume', Source: volume.Source, Target, ReadOnly, VolumeOptions };
    }
    const { Mountpoint } = await call('look up a volume', this.site.project.docker.getVolume(volume.Source).inspect());
    return { Type: 'bind', Source: path.join(Mountpoint, Subpath), Target, ReadOnly };
  }

  /** The same place by a path with no link in it. */
  private async resolve(file: string, root: string): Promise<string> {
    let real = root;
    for (const name of path.relative(root, file).split('/')) {
      real = path.join(real, name);
      const facts = await this.stat(real);
      // The engine gives the end of the whole chain of links.
      if (facts && Math.floor(facts.mode / IS_LINK) % 2 === 1)
        real = path.resolve(path.dirname(real), facts.linkTarget || '/');
      if (!isWithin(root, real))
        throw new InputError(`${path.relative(root, file)} is a link that leaves the repositories`);
    }
    return real;
  }

  private async stat(file: string): Promise<z.output<typeof statSchema> | undefined> {
    const asking: Promise<IncomingMessage> = (await this.helper()).container.infoArchive({ path: file });
    const reply = await callUnless([404], `look at ${file}`, asking);
    const header = reply?.resume().headers['x-docker-container-path-stat'];
    return reply && statSchema.parse(JSON.parse(Buffer.from(String(header), 'base64').toString()));
  }

  private async get(file: string): Promise<Readable | undefined> {
    const { container } = await this.helper();
    return (await callUnless([404], `read ${file}`, container.getArchive({ path: file }))) as Readable | undefined;
  }

  private async put(archive: Buffer | NodeJS.ReadableStream, dir: string): Promise<void> {
    await call('copy files', (await this.helper()).container.putArchive(archive, { path: dir }));
  }

  private helper(): NonNullable<SharedFiles['helping']> {
    const { project, image, mounts } = this.site;
    const create = async (): NonNullable<SharedFiles['helping']> => {
      const copies: Docker.MountSettings = { Type: 'volume', Source: await project.volume('files'), Target: COPIES };
      const volumes = [...(await mounts()), copies];
      const HostConfig = { Mounts: volumes, NetworkMode: 'none' };
      const container = await project.create('lockstep-files', [], {
        ...image,
        Entrypoint: ['true'],
        Cmd: [],
        HostConfig,
      });
      return { container, volumes };
    };
    this.helping ??= create();
    return this.helping;
  }
}

async function archiveOf(
  origin: Exclude<Origin, { kind: 'repo' }>,
  name: string,
): Promise<Buffer | NodeJS.ReadableStream | undefined> {
  if (origin.kind === 'text') {
    const { text, mode, uid, gid } = origin;
    return packFiles([{ path: name, content: Buffer.from(text), mode, uid, gid }]);
  }
  const facts = await unlessMissing(stat(origin.source));
  if (!facts) return undefined;
  if (facts.isDirectory()) return tarOfFolder(origin.source, name);
  return packFiles([
    { path: name, content: await readInput(origin.source), kind: facts.mode & 0o100 ? 'executable' : 'file' },
  ]);
}
