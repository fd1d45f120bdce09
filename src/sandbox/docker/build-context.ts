import { stat } from 'node:fs/promises';
import path from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import dockerignore from '@balena/dockerignore';
import tar from 'tar-stream';
import type { Build, Origin } from '../../instance/service.ts';
import { readOwn } from '../../store/compose/tree.ts';
import { contextFiles } from '../../store/instance-files.ts';
import { tarOf } from './images.ts';

/** The repositories as one environment has them. Paths start from the workspace. */
export interface RepoFiles {
  read(file: string): Promise<Buffer | undefined>;
  /** A tar stream in which every path begins with the same one name. */
  archive(file: string): Promise<NodeJS.ReadableStream | undefined>;
}

export async function readOrigin(
  origin: Origin,
  repos: Pick<RepoFiles, 'read'> | undefined,
): Promise<string | undefined> {
  return (await (origin.kind === 'repo' ? repos?.read(origin.path) : readOwn(origin)))?.toString();
}

/** A file or a folder of the instance, less the answers. */
export async function ownFiles(instanceDir: string, source: string): Promise<{ dir: string; names: string[] }> {
  if ((await stat(source)).isDirectory())
    return { dir: source, names: await contextFiles({ dir: instanceDir }, source) };
  return { dir: path.dirname(source), names: [path.basename(source)] };
}

/** The context as a tar stream, with `text` in place of the build's Dockerfile. Nothing of it touches the host's disk. */
export async function contextOf(
  build: Build,
  { text, buildKit }: { text: string; buildKit: boolean },
  instanceDir: string,
  repos?: RepoFiles,
): Promise<Readable> {
  let patterns: string | undefined;
  for (const file of build.ignoreFiles) patterns ??= await readOrigin(file, repos);
  const rules = dockerignore.default({ ignorecase: false }).add(patterns ?? '');
  const isWanted = (file: string): boolean => file !== '.' && file !== build.dockerfile && !rules.ignores(file);
  const pack = tar.pack();
  const fill = async (): Promise<void> => {
    for (const { origin, at } of build.parts) {
      if (origin.kind === 'repo') {
        const archive = await repos?.archive(origin.path);
        if (archive) await pour(archive, pack, (file) => path.posix.join(at, file.replace(/^[^/]*/, '.')), isWanted);
      } else if (origin.kind === 'copy') {
        const { dir, names } = await ownFiles(instanceDir, origin.source);
        const place = (file: string): string => (dir === origin.source ? path.posix.join(at, file) : at);
        if (names.length > 0) await pour(tarOf(dir, names), pack, place, isWanted);
      }
    }
    pack.entry({ name: build.dockerfile }, text);
    // The classic builder reads this only to keep itself and the Dockerfile from `COPY`.
    if (!buildKit && rules.ignores('.dockerignore')) pack.entry({ name: '.dockerignore' }, patterns ?? '');
    pack.finalize();
  };
  // It is filled once it is read, by when its reader listens for errors.
  return Readable.from(
    (async function* () {
      fill().catch((error: Error) => pack.destroy(error));
      yield* pack;
    })(),
    { objectMode: false },
  );
}

function pour(
  archive: NodeJS.ReadableStream,
  pack: tar.Pack,
  place: (file: string) => string,
  isWanted: (file: string) => boolean,
): Promise<void> {
  const extract = tar.extract().on('entry', (header, content, next) => {
    const name = place(header.name).replace(/\/$/, '');
    if (!isWanted(name)) return void content.on('end', next).resume();
    const linkname = header.type === 'link' ? place(header.linkname ?? '') : header.linkname;
    // Its extended header would bring the old name back.
    const renamed = { ...header, name, linkname, pax: undefined };
    content.pipe(pack.entry(renamed, next));
  });
  // A build that ends early must not leave the engine holding an archive open.
  pack.once('close', () => extract.destroy());
  return pipeline(archive, extract);
}
