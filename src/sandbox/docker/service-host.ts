import { stat } from 'node:fs/promises';
import path from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type Docker from 'dockerode';
import type { Instance } from '../../instance/instance.ts';
import { memoryBytes } from '../../instance/manifest.ts';
import type { HealthCheck, Service, ServiceMount } from '../../instance/service.ts';
import { readInput } from '../../store/input.ts';
import { packFiles } from '../archive.ts';
import { CappedLog } from '../capped-log.ts';
import { EXPIRED, within } from '../deadline.ts';
import type { ServiceHost } from '../services.ts';
import { WORKSPACE } from '../session.ts';
import { call, callUnless, EngineError } from './engine.ts';
import { type Image, tarOfFolder } from './images.ts';
import type { Project } from './project.ts';
import { serviceArgv, serviceVariables } from './service-process.ts';
import { demultiplex } from './streams.ts';

/** The service's own command is at fault, not the engine. */
const CANNOT_LAUNCH = /executable file not found|no such file or directory|permission denied|not a directory/i;

export interface ServiceImages {
  /** The instance's image, before and after setup. */
  base: Image;
  prepared: string;
  /** For the services that name their own. */
  own: Record<string, Image>;
}

export class DockerServiceHost implements ServiceHost {
  private readonly containers = new Map<string, Docker.Container>();
  private readonly project: Project;
  private readonly instance: Instance;
  private readonly images: ServiceImages;
  private readonly repoMounts: () => Promise<Docker.MountSettings[]>;
  private readonly signal: AbortSignal;

  constructor(
    project: Project,
    instance: Instance,
    images: ServiceImages,
    repoMounts: () => Promise<Docker.MountSettings[]>,
    signal: AbortSignal,
  ) {
    this.project = project;
    this.instance = instance;
    this.images = images;
    this.repoMounts = repoMounts;
    this.signal = signal;
  }

  async start(service: Service): Promise<string | undefined> {
    this.signal.throwIfAborted();
    const container = this.containers.get(service.name) ?? (await this.create(service));
    try {
      await callUnless([304], `start the service ${service.name}`, container.start());
      return undefined;
    } catch (error) {
      if (error instanceof EngineError && error.status && CANNOT_LAUNCH.test(error.message)) return error.message;
      throw error;
    }
  }

  async stop(service: Service): Promise<void> {
    const container = this.containers.get(service.name);
    if (container) await callUnless([304], `stop the service ${service.name}`, container.stop({ t: 1 }));
  }

  async exitCode(service: Service): Promise<number | undefined> {
    this.signal.throwIfAborted();
    const container = this.containers.get(service.name);
    const state = container && (await call(`inspect the service ${service.name}`, container.inspect())).State;
    return state && !state.Running ? state.ExitCode : undefined;
  }

  async probe(service: Service, check: HealthCheck): Promise<boolean> {
    const action = `probe the service ${service.name}`;
    const creating = this.containers
      .get(service.name)
      ?.exec({ Cmd: check.argv, AttachStdout: true, AttachStderr: true });
    // These statuses mean that the service has just died.
    const exec = creating && (await callUnless([409, 500], action, creating));
    const output = exec && (await callUnless([404, 409, 500], action, exec.start({})));
    if (!exec || !output) return false;
    const outcome = await within(check.timeoutSeconds, finished(output.resume(), { writable: false }), this.signal);
    output.destroy();
    return outcome !== EXPIRED && (await callUnless([404], action, exec.inspect()))?.ExitCode === 0;
  }

  async log(service: Service): Promise<string> {
    const container = this.containers.get(service.name);
    if (!container) return '';
    const raw = await call('read a log', container.logs({ stdout: true, stderr: true, tail: 2000 }));
    const log = new CappedLog();
    const text = new PassThrough().on('data', (chunk: Buffer) => log.add(chunk));
    demultiplex(Readable.from(Buffer.from(raw)), text, text);
    await finished(text);
    return log.toString();
  }

  private async create(service: Service): Promise<Docker.Container> {
    const own = this.images.own[service.name];
    const config = (own ?? this.images.base).Config;
    const inherited = (name: string): string | undefined =>
      config.Env?.find((line) => line.startsWith(`${name}=`))?.slice(name.length + 1);
    const mounts = await Promise.all(service.mounts.map((mount, index) => this.mountOf(service, mount, index)));
    const container = await this.project.create(service.name, service.aliases, {
      Image: own?.Id ?? this.images.prepared,
      Entrypoint: serviceArgv(service, config),
      Cmd: [],
      Env: Object.entries(serviceVariables(this.instance, service, inherited)).map(
        ([name, value]) => `${name}=${value}`,
      ),
      WorkingDir: service.workingDir ?? (own ? undefined : WORKSPACE),
      User: service.user,
      OpenStdin: false,
      HostConfig: {
        Mounts: [...(await this.repoMounts()), ...mounts.flat()],
        Memory: service.memoryBytes ?? memoryBytes(this.instance.manifest.limits.memory),
        ShmSize: service.shmBytes,
        Privileged: service.privileged,
        CapAdd: service.capabilities,
        NetworkMode: service.hostNetwork ? 'host' : undefined,
        LogConfig: { Type: 'json-file', Config: { 'max-size': '4m', 'max-file': '2' } },
      },
    });
    this.containers.set(service.name, container);
    for (const mount of service.mounts) {
      if (mount.kind === 'copy') await call('copy files', container.putArchive(await archiveOf(mount), { path: '/' }));
    }
    return container;
  }

  private async mountOf(service: Service, mount: ServiceMount, index: number): Promise<Docker.MountSettings[]> {
    if (mount.kind === 'copy') return [];
    if (mount.kind === 'tmpfs') return [{ Type: 'tmpfs', Source: '', Target: mount.target }];
    const place = { Target: mount.target, ReadOnly: mount.readOnly };
    if (mount.kind === 'host') return [{ Type: 'bind', Source: mount.source, ...place }];
    const Source = await this.project.volume(mount.name ? `named-${mount.name}` : `${service.name}-${index}`);
    return [{ Type: 'volume', Source, ...place }];
  }
}

async function archiveOf({
  source,
  target,
}: {
  source: string;
  target: string;
}): Promise<Buffer | NodeJS.ReadableStream> {
  const inside = path.posix.relative('/', target);
  const facts = await stat(source);
  if (facts.isDirectory()) return tarOfFolder(source, inside);
  return packFiles([
    { path: inside, content: await readInput(source), kind: facts.mode & 0o100 ? 'executable' : 'file' },
  ]);
}
