import { PassThrough, Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type Docker from 'dockerode';
import { InputError, UnsupportedError } from '../../instance/errors.ts';
import { memoryBytes } from '../../instance/manifest.ts';
import {
  type HealthCheck,
  type Service,
  type ServiceMount,
  type SharedMount,
  usesRepos,
} from '../../instance/service.ts';
import { keyOf } from '../../store/files.ts';
import { CappedLog } from '../capped-log.ts';
import { EXPIRED, within } from '../deadline.ts';
import type { ServiceHost } from '../services.ts';
import { WORKSPACE } from '../session.ts';
import { call, callUnless, EngineError } from './engine.ts';
import type { ImageSupply } from './image-supply.ts';
import type { Image } from './images.ts';
import type { Project } from './project.ts';
import type { Built } from './repo-builds.ts';
import { serviceArgv, serviceVariables, withImageHealth } from './service-process.ts';
import type { SharedFiles } from './shared-files.ts';
import { demultiplex } from './streams.ts';

/** The service's own settings are at fault, not the engine. */
const CANNOT_LAUNCH =
  /executable file not found|no such file or directory|permission denied|not a directory|unable to find (user|group)/i;

export interface ServiceImages {
  supply: ImageSupply;
  /** The instance's image after setup. */
  prepared: string;
}

export interface ServiceSite {
  project: Project;
  images: ServiceImages;
  files: SharedFiles;
  repoMounts(): Promise<Docker.MountSettings[]>;
  signal: AbortSignal;
}

function isShared(mount: ServiceMount): mount is SharedMount {
  return mount.kind === 'repo' || mount.kind === 'copy' || mount.kind === 'text';
}

export class DockerServiceHost implements ServiceHost {
  private readonly containers = new Map<string, Docker.Container>();
  /** Of what each container was made from. */
  private readonly keys = new Map<string, string>();
  private readonly images = new Map<string, Built>();
  private readonly site: ServiceSite;

  constructor(site: ServiceSite) {
    this.site = site;
  }

  async start(service: Service): Promise<string | undefined> {
    const { project, files, signal, images } = this.site;
    signal.throwIfAborted();
    try {
      const own = this.images.get(service.name) ?? (await this.imageOf(service));
      if (own) this.images.set(service.name, own);
      if (own && 'problem' in own) return own.problem;
      // All at once, since one service's folder may lie in another's.
      for (const { target, readOnly, ...origin } of images.supply.instance.services.flatMap(({ mounts }) =>
        mounts.filter(isShared),
      )) {
        if (origin.kind === 'copy') await files.lay(origin);
      }
      const launch = (): Promise<void> => this.launch(service, own?.image);
      // Nothing may run between the check of a path and its mounting, or a link could be slipped in.
      const isExposed = service.mounts.some(isShared) && !(await files.mountsSafely());
      await (isExposed ? project.whilePaused(launch) : project.whileRunning(launch));
      return undefined;
    } catch (error) {
      if (error instanceof EngineError && error.status && CANNOT_LAUNCH.test(error.message)) return error.message;
      if (error instanceof InputError && !(error instanceof UnsupportedError)) return error.message;
      throw error;
    }
  }

  async stop(service: Service): Promise<void> {
    const container = this.containers.get(service.name);
    const stop = async (): Promise<void> =>
      void (container && (await callUnless([304], `stop the service ${service.name}`, container.stop({ t: 1 }))));
    await this.site.project.whileRunning(stop);
    // Its next start must see the edits that were made meanwhile.
    if (usesRepos(service) || this.site.images.supply.instance.liveCompose) {
      this.images.delete(service.name);
      await this.remove(service);
    }
  }

  healthOf(service: Service): Service['health'] {
    const own = this.images.get(service.name);
    return withImageHealth(service, own && 'image' in own ? own.image.Config : undefined).health;
  }

  async exitCode(service: Service): Promise<number | undefined> {
    this.site.signal.throwIfAborted();
    const container = this.containers.get(service.name);
    const state = container && (await call(`inspect the service ${service.name}`, container.inspect())).State;
    return state && !state.Running ? state.ExitCode : undefined;
  }

  async probe(service: Service, check: HealthCheck): Promise<boolean> {
    const action = `probe the service ${service.name}`;
    const begin = async (): Promise<[Docker.Exec | undefined, Readable | undefined]> => {
      const creating = this.containers
        .get(service.name)
        ?.exec({ Cmd: check.argv, AttachStdout: true, AttachStderr: true });
      // These statuses mean that the service has just died.
      const exec = creating && (await callUnless([409, 500], action, creating));
      return [exec, exec && (await callUnless([404, 409, 500], action, exec.start({})))];
    };
    const [exec, output] = await this.site.project.whileRunning(begin);
    if (!exec || !output) return false;
    const outcome = await within(
      check.timeoutSeconds,
      finished(output.resume(), { writable: false }),
      this.site.signal,
    );
    output.destroy();
    return outcome !== EXPIRED && (await callUnless([404], action, exec.inspect()))?.ExitCode === 0;
  }

  async log(service: Service): Promise<string> {
    const [container, own] = [this.containers.get(service.name), this.images.get(service.name)];
    if (!container) return own && 'log' in own ? own.log : '';
    const raw: unknown = await call('read a log', container.logs({ stdout: true, stderr: true, tail: 2000 }));
    // A terminal's log has no frames, and dockerode parses one that happens to be JSON.
    const bytes = Buffer.isBuffer(raw) ? raw : Buffer.from(typeof raw === 'string' ? raw : JSON.stringify(raw));
    const log = new CappedLog();
    const text = new PassThrough().on('data', (chunk: Buffer) => log.add(chunk));
    if (service.terminal) text.end(bytes);
    else demultiplex(Readable.from(bytes), text, text);
    await finished(text);
    return log.toString();
  }

  /** Undefined for a service that runs in the instance's. */
  private async imageOf(service: Service): Promise<Built | undefined> {
    const { images, project, files, signal } = this.site;
    const { build, image: name } = service;
    const image = images.supply.ownImage(service);
    if (image) return { image };
    if (!build) return name ? { problem: images.supply.lacking(name), log: '' } : undefined;
    return (await import('./repo-builds.ts')).buildFromRepos(
      images.supply,
      project,
      { ...service, build },
      files,
      signal,
    );
  }

  private async launch(service: Service, own: Image | undefined): Promise<void> {
    const options = await this.optionsOf(service, own);
    const { name, aliases, networks, hostNetwork } = service;
    const { project } = this.site;
    if (this.keys.get(name) !== keyOf(options)) await this.remove(service);
    let container = this.containers.get(name);
    if (!container) {
      container = await project.create(name, aliases, options);
      this.containers.set(name, container);
      this.keys.set(name, keyOf(options));
      if (networks && !hostNetwork) await project.moveTo(networks, container, [name, ...aliases]);
    }
    await callUnless([304], `start the service ${service.name}`, container.start());
  }

  private async remove({ name }: Service): Promise<void> {
    const container = this.containers.get(name);
    this.containers.delete(name);
    if (container) await this.site.project.remove(container);
  }

  private async optionsOf(service: Service, own: Image | undefined): Promise<Docker.ContainerCreateOptions> {
    const { images, project, repoMounts } = this.site;
    const { instance, base } = images.supply;
    const config = (own ?? base).Config;
    const inherited = (name: string): string | undefined =>
      config.Env?.find((line) => line.startsWith(`${name}=`))?.slice(name.length + 1);
    const Mounts = await repoMounts();
    for (const mount of service.mounts) if (mount.kind !== 'tmpfs') Mounts.push(await this.mountOf(service, mount));
    const variables = Object.entries(serviceVariables(instance, service, inherited));
    return {
      Image: own?.Id ?? images.prepared,
      platform: own ? service.platform : instance.manifest.environment.platform,
      Entrypoint: serviceArgv(service, config),
      Cmd: [],
      Env: [...service.unset, ...variables.map(([name, value]) => `${name}=${value}`)],
      WorkingDir: service.workingDir ?? (own ? undefined : WORKSPACE),
      User: service.user,
      ...(service.hostname && !service.hostNetwork && { Hostname: service.hostname }),
      Tty: service.terminal,
      OpenStdin: service.openInput,
      StopSignal: service.stopSignal,
      HostConfig: {
        Mounts,
        Tmpfs: Object.fromEntries(
          service.mounts.flatMap((it) => (it.kind === 'tmpfs' ? [[it.target, it.options]] : [])),
        ),
        ReadonlyRootfs: service.readOnly,
        Memory: service.memoryBytes ?? memoryBytes(instance.manifest.limits.memory),
        ShmSize: service.shmBytes,
        Privileged: service.privileged,
        CapAdd: service.capabilities,
        CapDrop: [...project.base['x-every-service'].cap_drop, ...service.droppedCapabilities],
        GroupAdd: service.groups,
        ExtraHosts: service.extraHosts,
        Sysctls: service.sysctls,
        NetworkMode: service.hostNetwork ? 'host' : undefined,
        LogConfig: { Type: 'json-file', Config: { 'max-size': '4m', 'max-file': '2' } },
      },
    };
  }

  private async mountOf(
    service: Service,
    mount: Exclude<ServiceMount, { kind: 'tmpfs' }>,
  ): Promise<Docker.MountSettings> {
    if (isShared(mount)) return this.site.files.mountFor(mount);
    const place = { Target: mount.target, ReadOnly: mount.readOnly };
    if (mount.kind === 'host') return { Type: 'bind', Source: mount.source, ...place };
    const Source = await this.site.project.volume(
      mount.name ? `named-${mount.name}` : `own-${service.name}:${mount.target}`,
    );
    const VolumeOptions = { NoCopy: mount.noCopy ?? false } as Docker.MountSettings['VolumeOptions'];
    return { Type: 'volume', Source, ...place, VolumeOptions };
  }
}
