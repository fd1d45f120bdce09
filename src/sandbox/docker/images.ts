import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import type Docker from 'dockerode';
import { create as createTar } from 'tar';
import { InfrastructureError } from '../../instance/errors.ts';
import type { Instance } from '../../instance/instance.ts';
import type { Service } from '../../instance/service.ts';
import { keyOf } from '../../store/files.ts';
import { contextFiles, digestOfFiles } from '../../store/instance-files.ts';
import { CappedLog } from '../capped-log.ts';
import { proxySettings } from '../host-settings.ts';
import type { PrepareOptions } from '../sandbox.ts';
import { SetupError } from '../setup.ts';
import { call, callUnless, IMAGE_LABEL } from './engine.ts';

export type Image = Docker.ImageInspectInfo;

/** Setup and Dockerfiles use the host's network by default, because it reaches the host's proxies and mirrors. */
export function setupNetwork(): string {
  return process.env.LOCKSTEP_SETUP_NETWORK || 'host';
}

/** The same on every machine that has the image: one built from a Dockerfile has another id each time. */
export function identityOf({ Id, RepoTags }: Image): string {
  return RepoTags?.filter((tag) => tag.startsWith('lockstep-build:')).sort()[0] ?? Id;
}

export function findImage(docker: Docker, name: string): Promise<Image | undefined> {
  return callUnless([404], `look up the image ${name}`, docker.getImage(name).inspect());
}

export async function requireImage(docker: Docker, name: string): Promise<Image> {
  const image = await findImage(docker, name);
  if (!image)
    throw new InfrastructureError(`the image ${name} is missing. Pull or build it, or pass --image.`, {
      lasting: true,
    });
  return image;
}

export async function pullImage(
  docker: Docker,
  name: string,
  seconds: number,
  options: PrepareOptions,
): Promise<Image> {
  const present = await findImage(docker, name);
  if (present) return present;
  if (process.env.LOCKSTEP_PULL !== 'never') {
    options.onStep?.(`pulling ${name}`);
    const pulling = docker.pull(name, { abortSignal: options.signal }).then((events) => follow(docker, events));
    await call(`pull the image ${name}`, pulling, seconds);
  }
  return requireImage(docker, name);
}

/** Builds a Dockerfile of the instance, tagged by its inputs. Its context never holds the answers. */
export async function buildImage(
  docker: Docker,
  instance: Instance,
  build: NonNullable<Service['build']>,
  options: PrepareOptions,
): Promise<Image> {
  const files = await contextFiles(instance, build.context);
  const tag = `lockstep-build:${keyOf(await digestOfFiles(build.context, files), build.dockerfile, build.args)}`;
  const present = await findImage(docker, tag);
  if (present) return present;

  options.onStep?.(`building ${build.dockerfile}`);
  if (process.env.LOCKSTEP_PULL === 'never') {
    for (const base of baseImages(await readFile(path.join(build.context, build.dockerfile), 'utf8'))) {
      await requireImage(docker, base);
    }
  }
  const log = new CappedLog();
  const building = docker
    .buildImage(tarOf(build.context, files), {
      t: tag,
      dockerfile: build.dockerfile,
      buildargs: { ...proxySettings(), ...build.args },
      labels: { [IMAGE_LABEL]: 'true' },
      networkmode: setupNetwork(),
      forcerm: true,
      abortSignal: options.signal,
    })
    .then((events) => follow(docker, events, log));
  await call(`build ${build.dockerfile}`, building, instance.manifest.limits.setupSeconds).catch((error: Error) => {
    throw new SetupError(error.message, log.toString());
  });
  return requireImage(docker, tag);
}

/** Owned by root, whoever owns the files here. */
export function tarOf(dir: string, names: readonly string[], prefix?: string): NodeJS.ReadableStream {
  const entries = names.map((name) => `./${name}`);
  return createTar({ cwd: dir, portable: true, prefix }, entries) as unknown as NodeJS.ReadableStream;
}

export async function tarOfFolder(dir: string, prefix: string): Promise<NodeJS.ReadableStream> {
  const names = await readdir(dir);
  return tarOf(dir, names.length > 0 ? names : [''], prefix);
}

function baseImages(dockerfile: string): string[] {
  const stages = [...dockerfile.matchAll(/^\s*FROM\s+(?:--\S+\s+)*(\S+)(?:\s+AS\s+(\S+))?/gim)];
  const own = new Set(['scratch', ...stages.map(([, , name]) => name)]);
  return stages.flatMap(([, image]) => (image && !own.has(image) && !image.includes('$') ? [image] : []));
}

/** The engine reports a failed pull or build as an event in a reply that succeeded. */
function follow(docker: Docker, events: NodeJS.ReadableStream, log?: CappedLog): Promise<void> {
  return new Promise((resolve, reject) => {
    docker.modem.followProgress(
      events,
      (error) => (error ? reject(error) : resolve()),
      (event: { stream?: string; error?: string }) => {
        log?.add(Buffer.from(event.stream ?? ''));
        if (event.error) reject(new Error(event.error));
      },
    );
  });
}
