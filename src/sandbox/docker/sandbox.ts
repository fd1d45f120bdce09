import type Docker from 'dockerode';
import { once } from '../../common/memory.ts';
import { hasServices, type Instance } from '../../instance/instance.ts';
import { buildsFromRepos } from '../../instance/service.ts';
import { keyOf } from '../../store/files.ts';
import type { Environment, EnvironmentSpec, PrepareOptions, Sandbox, SessionOptions, SetupStep } from '../sandbox.ts';
import { WORKSPACE } from '../session.ts';
import { runSetupStep, setupStepOf } from '../setup.ts';
import { call, connect, IMAGE_LABEL } from './engine.ts';
import { ImageSupply } from './image-supply.ts';
import { findImage, type Image, identityOf, requireImage, tarOfFolder } from './images.ts';
import { removeLeftovers } from './leftovers.ts';
import { type BaseFile, Project, readBaseFile } from './project.ts';
import type { WithBaseline } from './repo-builds.ts';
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

interface DockerEnvironment extends Environment {
  open(options: SessionOptions): Promise<DockerSession>;
}

function baselineOf(
  environment: DockerEnvironment,
  { instance }: EnvironmentSpec,
  { signal }: PrepareOptions,
): WithBaseline {
  return async (use) => {
    const session = await environment.open({ signal });
    try {
      const { repos, limits } = instance.manifest;
      for (const [dir, { build }] of Object.entries(repos)) {
        if (build) await session.exec(build, { dir, timeoutSeconds: limits.testSeconds });
      }
      return await use(session.files);
    } finally {
      await session.close();
    }
  };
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
  imagesFor(instance: Instance, options: PrepareOptions): Promise<ImageSupply> {
    const engine = { docker: this.docker, override: this.imageOverride, pulls: this.pulls };
    return new ImageSupply(engine, instance, options).fill();
  }

  async prepare(spec: EnvironmentSpec, options: PrepareOptions): Promise<Environment> {
    const { instance, checkouts } = spec;
    const supply = await this.imagesFor(instance, options);
    const step = setupStepOf(instance);
    const contents = Object.entries(checkouts).map(([name, { key }]) => [name, key]);
    const { env, platform } = instance.manifest.environment;
    const layer: Layer = {
      // In the containerd store, an image has one id for all of its platforms.
      key: keyOf(identityOf(supply.base), contents, step?.script, env, ...(platform ? [platform] : [])),
      fill: async (session) => {
        for (const [name, { dir }] of Object.entries(checkouts)) {
          const copying = session.container.putArchive(await tarOfFolder(dir, name), { path: WORKSPACE });
          await call(`copy ${name}`, copying, COPY_SECONDS);
        }
        if (step) await runSetupStep(session, step, ['/'], options);
        await addTimeZones(session);
      },
    };
    const below = { supply, prepared: supply.base.Id };
    const environment = await this.stack(instance, below, layer, options);
    if (!hasServices(instance)) return environment;
    const warmed = instance.services.some(({ build }) => build && buildsFromRepos(build))
      ? await (await import('./repo-builds.ts')).warmUp(supply, spec, layer.key, baselineOf(environment, spec, options))
      : [];
    // A build that failed before any patch has left less in the cache, which may change an outcome.
    return { ...environment, key: keyOf(layer.key, [...supply.identities, ...warmed]) };
  }

  private async stack(
    instance: Instance,
    below: ServiceImages,
    layer: Layer,
    options: PrepareOptions,
  ): Promise<DockerEnvironment> {
    const image = await once(this.layers, layer.key, () => this.buildLayer(instance, below, layer, options));
    const images = { ...below, prepared: image.Id };
    return {
      sandbox: 'docker',
      isolated: true,
      key: keyOf(layer.key, []),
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
