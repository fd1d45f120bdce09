import { randomInt } from 'node:crypto';
import type Docker from 'dockerode';
import { z } from 'zod';
import { OWNER } from '../../store/cache.ts';
import { randomId } from '../../store/files.ts';
import { packagePath } from '../../store/package.ts';
import { readYaml } from '../../store/yaml.ts';
import { call, callUnless, createContainer, EngineError, OWNER_LABEL, removeContainer } from './engine.ts';

const SUBNET_TRIES = 20;

const baseFileSchema = z.object({
  'x-every-service': z.object({
    init: z.boolean(),
    pids_limit: z.number(),
    cap_drop: z.array(z.string()),
    security_opt: z.array(z.string()),
    dns: z.array(z.string()),
  }),
  services: z.object({
    workspace: z.object({ entrypoint: z.array(z.string()), user: z.string(), working_dir: z.string() }),
  }),
});

export type BaseFile = z.output<typeof baseFileSchema>;

export function readBaseFile(): Promise<BaseFile> {
  return readYaml(packagePath('compose/base.yaml'), baseFileSchema);
}

/** One Compose project: its containers, network and volumes, labelled as Compose does, and removed together. */
export class Project {
  readonly name: string = `lockstep-${randomId()}`;
  readonly docker: Docker;
  readonly base: BaseFile;
  private readonly labels = { [OWNER_LABEL]: OWNER, 'com.docker.compose.project': this.name };
  private readonly containers = new Set<Docker.Container>();
  private readonly volumes = new Map<string, Promise<string>>();
  private network: Docker.Network | undefined;

  constructor(docker: Docker, base: BaseFile) {
    this.docker = docker;
    this.base = base;
  }

  /** Until this is called, containers have loopback alone. */
  async createNetwork(): Promise<void> {
    for (let tries = 1; !this.network; tries++) {
      const creating = this.docker.createNetwork({
        Name: this.name,
        Internal: true,
        Labels: { ...this.labels, 'com.docker.compose.network': 'default' },
        // With no address on the bridge the host cannot be reached, whatever its firewall does.
        Options: { 'com.docker.network.bridge.inhibit_ipv4': 'true' },
        // The engine's own pool holds only about 30 networks.
        IPAM: { Driver: 'default', Config: [{ Subnet: `10.213.${randomInt(256)}.${randomInt(8) * 32}/27` }] },
      });
      this.network = await call('create a network', creating).catch((error: unknown) => {
        if (tries < SUBNET_TRIES && error instanceof EngineError && /overlap/i.test(error.message)) return undefined;
        throw error;
      });
    }
  }

  /** The engine's name for a volume of this project, made on first use. */
  volume(key: string): Promise<string> {
    const Name = `${this.name}_${this.volumes.size}`;
    const Labels = { ...this.labels, 'com.docker.compose.volume': key };
    const volume =
      this.volumes.get(key) ?? call('create a volume', this.docker.createVolume({ Name, Labels })).then(() => Name);
    this.volumes.set(key, volume);
    return volume;
  }

  async create(service: string, aliases: string[], options: Docker.ContainerCreateOptions): Promise<Docker.Container> {
    const every = this.base['x-every-service'];
    const network = options.HostConfig?.NetworkMode ?? (this.network ? this.name : 'none');
    const own = network === this.name;
    const container = await createContainer(this.docker, {
      name: `${this.name}-${service}-${randomId().slice(0, 4)}`,
      Hostname: network === 'host' ? undefined : service.slice(0, 63),
      // We probe health ourselves.
      Healthcheck: { Test: ['NONE'] },
      ...options,
      Labels: { ...this.labels, 'com.docker.compose.service': service, 'com.docker.compose.oneoff': 'False' },
      NetworkingConfig: own ? { EndpointsConfig: { [network]: { Aliases: [service, ...aliases] } } } : undefined,
      HostConfig: {
        Init: every.init,
        PidsLimit: every.pids_limit,
        CapDrop: every.cap_drop,
        SecurityOpt: every.security_opt,
        // Left to itself, the engine copies the host's name servers and search domains.
        ...((own || network === 'none') && { Dns: every.dns, DnsSearch: ['.'] }),
        // On a network, the engine gives a container's name its address.
        ExtraHosts: network === 'none' ? [`${service}:127.0.0.1`] : undefined,
        MemorySwap: options.HostConfig?.Memory,
        ...options.HostConfig,
        NetworkMode: network,
      },
    });
    this.containers.add(container);
    return container;
  }

  async remove(container: Docker.Container): Promise<void> {
    await removeContainer(container);
    this.containers.delete(container);
  }

  /** What a failure here leaves behind carries our label, so the next command or `clean` removes it. */
  async down(): Promise<void> {
    await Promise.allSettled([...this.containers].map((container) => this.remove(container)));
    await Promise.allSettled([
      this.network && callUnless([404], 'remove a network', this.network.remove()),
      ...[...this.volumes.values()].map(async (name) =>
        callUnless([404], 'remove a volume', this.docker.getVolume(await name).remove()),
      ),
    ]);
  }
}
