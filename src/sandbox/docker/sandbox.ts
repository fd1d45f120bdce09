import path from 'node:path';
import type Docker from 'dockerode';
import { once } from '../../common/memory.ts';
import { InputError } from '../../instance/errors.ts';
import type { Instance } from '../../instance/instance.ts';
import { keyOf } from '../../store/files.ts';
import type { Environment, EnvironmentSpec, PrepareOptions, Sandbox, SetupStep } from '../sandbox.ts';
import { WORKSPACE } from '../session.ts';
import { runSetupStep, setupStepOf } from '../setup.ts';
import { call, connect, IMAGE_LABEL } from './engine.ts';
import { buildImage, findImage, type Image, identityOf, pullImage, requireImage, tarOfFolder } from './images.ts';
import { removeLeftovers } from './leftovers.ts';
import { type BaseFile, Project, readBaseFile } from './project.ts';
import type { ServiceImages } from './service-host.ts';
import { DockerSession } from './session.ts';
import { addTimeZones } from './time-zones.ts';

const COPY_SECONDS = 1800;
/** Raise it when Lockstep itself puts something new in a layer, so that older ones are not used. */
const LAYER_VERSION = 2;

interface Layer {
  /** Of everything that goes into it. */
  key: string;
  fill(session: DockerSession): Promise<void>;
}

export class DockerSandbox implements Sandbox {
  readonly kind = 'docker';
  private readonly docker: Docker;
  private readonly base: BaseFile;
  private readonly imageOverride: string | undefined;
  private readonly layers = new Map<string, Promise<Image>>();
  private readonly pulls = new Map<string, Promise<Image>>();

  private constructor(docker: Docker, base: BaseFile, imageOverride: string | undefined) {
    this.docker = docker;
    this.base = base;
    this.imageOverride = imageOverride;
  }

  static async connect(imageOverride?: string): Promise<DockerSandbox> {
    const docker = await connect();
    // Someone else's mess must not stop this run.
    await removeLeftovers(docker).catch(() => {});
    return new DockerSandbox(docker, await readBaseFile(), imageOverride);
  }

  /** Gets the instance's image and its services', pulling or building them if need be. */
  async imagesFor(instance: Instance, options: PrepareOptions): Promise<Omit<ServiceImages, 'prepared'>> {
    const { environment, limits } = instance.manifest;
    const pull = (name: string): Promise<Image> =>
      once(this.pulls, name, () => pullImage(this.docker, name, limits.setupSeconds, options));
    const name = this.imageOverride ?? environment.image;
    let base: Image;
    if (name) base = await pull(name);
    else if (environment.dockerfile) {
      const build = { context: instance.dir, dockerfile: path.normalize(environment.dockerfile), args: {} };
      base = await buildImage(this.docker, instance, build, options);
    } else {
      throw new InputError(
        `${instance.dir}/instance.yaml: Docker needs environment.image or environment.dockerfile. ` +
          'Add one, pass --image, or use --sandbox local.',
      );
    }
    const own: Record<string, Image> = {};
    for (const service of instance.services) {
      if (service.build) own[service.name] = await buildImage(this.docker, instance, service.build, options);
      else if (service.image) own[service.name] = await pull(service.image);
    }
    return { base, own };
  }

  async prepare({ instance, checkouts }: EnvironmentSpec, options: PrepareOptions): Promise<Environment> {
    const images = await this.imagesFor(instance, options);
    const step = setupStepOf(instance);
    const contents = Object.entries(checkouts).map(([name, { key }]) => [name, key]);
    const layer: Layer = {
      key: keyOf(identityOf(images.base), contents, step?.script, instance.manifest.environment.env),
      fill: async (session) => {
        for (const [name, { dir }] of Object.entries(checkouts)) {
          const copying = session.container.putArchive(await tarOfFolder(dir, name), { path: WORKSPACE });
          await call(`copy ${name}`, copying, COPY_SECONDS);
        }
        if (step) await runSetupStep(session, step, ['/'], options);
        await addTimeZones(session);
      },
    };
    return this.stack(instance, { ...images, prepared: images.base.Id }, layer, options);
  }

  private async stack(
    instance: Instance,
    below: ServiceImages,
    layer: Layer,
    options: PrepareOptions,
  ): Promise<Environment> {
    const image = await once(this.layers, layer.key, () => this.buildLayer(instance, below, layer, options));
    const images = { ...below, prepared: image.Id };
    return {
      sandbox: 'docker',
      isolated: true,
      key: keyOf(layer.key, Object.values(images.own).map(identityOf)),
      buildId: keyOf(image.Id),
      open: (session) => DockerSession.open(new Project(this.docker, this.base), instance, images, session),
      extend: (step: SetupStep, stepOptions) => {
        const fill = (session: DockerSession): Promise<void> => runSetupStep(session, step, ['/'], stepOptions);
        return this.stack(instance, images, { key: keyOf(image.Id, step.script), fill }, stepOptions);
      },
    };
  }

  private async buildLayer(
    instance: Instance,
    below: ServiceImages,
    layer: Layer,
    options: PrepareOptions,
  ): Promise<Image> {
    const tag = keyOf(layer.key, LAYER_VERSION);
    const name = `lockstep-env:${tag}`;
    const present = await findImage(this.docker, name);
    if (present) return present;
    const project = new Project(this.docker, this.base);
    const session = await DockerSession.open(project, instance, below, { signal: options.signal, forSetup: true });
    try {
      await layer.fill(session);
      await session.halt();
      options.signal.throwIfAborted();
      options.onStep?.('saving the image');
      const commit = { repo: 'lockstep-env', tag, changes: `LABEL ${IMAGE_LABEL}=true` };
      await call(
        'save an image',
        session.container.commit({ _query: { ...commit, container: session.container.id }, _body: {} }),
        COPY_SECONDS,
      );
    } finally {
      await session.close();
    }
    return requireImage(this.docker, name);
  }
}
