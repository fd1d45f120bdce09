import path from 'node:path';
import { parseEnv } from 'node:util';
import {
  type ComposeService,
  type ComposeVariables,
  type ComposeVolume,
  composeFileSchema,
} from '../instance/compose-file.ts';
import { InputError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import { memoryBytes } from '../instance/manifest.ts';
import type { Service, ServiceMount } from '../instance/service.ts';
import { interpolate, parseDuration, splitCommand } from './compose-values.ts';
import { readText } from './input.ts';
import { isAnswerFile } from './instance-files.ts';
import type { InstancePaths } from './instance-paths.ts';
import { readYaml } from './yaml.ts';

/** A busy machine must not make a healthy service look dead, however impatient its check. */
const MIN_PATIENCE_SECONDS = 15;
const MIN_PROBE_SECONDS = 5;

export type Composition = Pick<Instance, 'services' | 'workspaceEnv' | 'loopbackServices'>;

export async function readCompose(file: string, paths: InstancePaths): Promise<Composition> {
  const compose = await readYaml(file, composeFileSchema);
  const { workspace, ...others } = compose.services;
  const awaited = Object.values(compose.services).flatMap(({ depends_on }) =>
    Object.entries(Array.isArray(depends_on) ? {} : (depends_on ?? {}))
      .filter(([, wait]) => wait?.condition === 'service_completed_successfully')
      .map(([name]) => name),
  );
  const services: Service[] = [];
  for (const [name, raw] of Object.entries(others)) {
    services.push(await new ServiceReader(file, name, paths).read(raw, awaited.includes(name)));
  }
  checkOrder(file, services);
  const extra = Object.keys(workspace ?? {}).find((key) => !['environment', 'env_file', 'depends_on'].includes(key));
  if (extra) throw new InputError(`${file}: services.workspace is Lockstep's own, and takes no "${extra}"`);
  const workspaceEnv = workspace ? (await new ServiceReader(file, 'workspace', paths).read(workspace, false)).env : {};
  return { services, workspaceEnv, loopbackServices: compose['x-lockstep']?.loopback ?? false };
}

function checkOrder(file: string, services: readonly Service[]): void {
  const checked = new Set<string>();
  const visit = (name: string, trail: string[]): void => {
    const service = services.find((candidate) => candidate.name === name);
    if (!service) throw new InputError(`${file}: ${trail.at(-1)} depends on "${name}", which is not a service`);
    if (trail.includes(name))
      throw new InputError(`${file}: services wait for each other: ${[...trail, name].join(' > ')}`);
    if (!checked.has(name)) for (const other of service.dependsOn) visit(other, [...trail, name]);
    checked.add(name);
  };
  for (const { name } of services) visit(name, []);
}

class ServiceReader {
  private readonly name: string;
  private readonly where: string;
  private readonly dir: string;
  private readonly paths: InstancePaths;

  constructor(file: string, name: string, paths: InstancePaths) {
    this.name = name;
    this.where = `${file}: services.${name}`;
    this.dir = path.dirname(file);
    this.paths = paths;
  }

  async read(written: ComposeService, runsToCompletion: boolean): Promise<Service> {
    const fill = (_: string, value: unknown): unknown => (typeof value === 'string' ? this.fill(value) : value);
    const raw: ComposeService = JSON.parse(JSON.stringify(written), fill);
    if (raw.privileged) this.paths.requireHostAccess(this.where, 'privileged');
    if (raw.cap_add?.length) this.paths.requireHostAccess(this.where, 'cap_add');
    if (raw.network_mode === 'host') this.paths.requireHostAccess(this.where, 'network_mode: host');
    const networks = Array.isArray(raw.networks) ? [] : Object.values(raw.networks ?? {});
    const dependencies = Array.isArray(raw.depends_on) ? raw.depends_on : Object.keys(raw.depends_on ?? {});
    const ports = [...(raw.expose ?? []), ...(raw.ports ?? [])];
    return {
      name: this.name,
      aliases: [...(raw.hostname ? [raw.hostname] : []), ...networks.flatMap((network) => network?.aliases ?? [])],
      image: raw.image,
      build: await this.build(raw.build),
      entrypoint: argv(raw.entrypoint),
      command: argv(raw.command),
      env: { ...(await this.envFiles(raw.env_file)), ...this.variables(raw.environment) },
      workingDir: raw.working_dir,
      user: raw.user,
      health: this.health(raw.healthcheck),
      dependsOn: dependencies.filter((name) => name !== 'workspace'),
      runsToCompletion,
      restart: typeof raw.restart === 'string' && raw.restart !== 'no',
      ports: ports.map((port) => (typeof port === 'string' ? port.replace(/^.*:/, '') : port.target)),
      mounts: [
        ...(await Promise.all((raw.volumes ?? []).map((volume) => this.mount(volume)))),
        ...[raw.tmpfs ?? []].flat().map((spec): ServiceMount => ({ kind: 'tmpfs', target: spec.replace(/:.*/, '') })),
      ],
      memoryBytes: this.bytes(raw.mem_limit),
      shmBytes: this.bytes(raw.shm_size),
      privileged: raw.privileged ?? false,
      capabilities: raw.cap_add ?? [],
      hostNetwork: raw.network_mode === 'host',
    };
  }

  private fill(text: string): string {
    const known = { ...(this.paths.allowHostAccess ? process.env : {}), WORKSPACE: '/workspace' };
    return interpolate(text, known, (name) => this.hostVariable(name));
  }

  private hostVariable(name: string): string {
    this.paths.requireHostAccess(this.where, `the host's variable ${name} (for the service's own, write $$${name})`);
    return process.env[name] ?? '';
  }

  private variables(given: ComposeVariables | undefined): Record<string, string> {
    const pairs = Array.isArray(given) ? given.map((line) => line.split(/=(.*)/s)) : Object.entries(given ?? {});
    return Object.fromEntries(pairs.map(([name, value]) => [name, value ?? this.hostVariable(name ?? '')]));
  }

  private async envFiles(files: string | string[] = []): Promise<Record<string, string>> {
    const env: Record<string, string> = {};
    for (const file of [files].flat()) Object.assign(env, parseEnv(await readText(await this.file(file))));
    return env;
  }

  private async build(given: ComposeService['build']): Promise<Service['build']> {
    if (given === undefined) return undefined;
    const { context = '.', dockerfile = 'Dockerfile', args } = typeof given === 'string' ? { context: given } : given;
    await this.file(path.join(context, dockerfile));
    return { context: await this.file(context), dockerfile, args: this.variables(args) };
  }

  private health(given: ComposeService['healthcheck']): Service['health'] {
    const [form, ...rest] = typeof given?.test === 'string' ? ['CMD-SHELL', given.test] : (given?.test ?? []);
    if (given?.disable || form === 'NONE') return null;
    if (!given || form === undefined) return undefined;
    if (form !== 'CMD' && form !== 'CMD-SHELL') {
      throw new InputError(`${this.where}.healthcheck.test must begin with CMD, CMD-SHELL or NONE`);
    }
    const patience =
      this.seconds(given.start_period ?? '0') + (given.retries ?? 3) * this.seconds(given.interval ?? '30s');
    return {
      argv: form === 'CMD' ? rest : ['sh', '-c', rest.join(' ')],
      timeoutSeconds: Math.max(this.seconds(given.timeout ?? '30s'), MIN_PROBE_SECONDS),
      patienceSeconds: Math.max(patience, MIN_PATIENCE_SECONDS),
    };
  }

  private async mount(given: ComposeVolume): Promise<ServiceMount> {
    const {
      type,
      source,
      target,
      read_only: readOnly = false,
    } = typeof given === 'string' ? shortVolume(given) : given;
    if (type === 'tmpfs') return { kind: 'tmpfs', target };
    if (/^\/workspace\/?$/.test(target)) throw new InputError(`${this.where}: Lockstep mounts /workspace itself`);
    if (type === 'volume' || source === undefined) return { kind: 'volume', name: source, target, readOnly };
    if (/^[/~]/.test(source)) {
      this.paths.requireHostAccess(this.where, `the host mount ${source}`);
      return { kind: 'host', source, target, readOnly };
    }
    const file = await this.file(source);
    const inside = path.relative(this.paths.dir, file);
    if (inside === '' || isAnswerFile(inside)) {
      throw new InputError(`${this.where}: mounting ${source} would show the agent's environment the answers`);
    }
    return { kind: 'copy', source: file, target };
  }

  private file(relative: string): Promise<string> {
    return this.paths.resolve(path.resolve(this.dir, relative), this.where);
  }

  private seconds(text: string): number {
    const seconds = parseDuration(text);
    if (seconds === undefined)
      throw new InputError(`${this.where}.healthcheck: "${text}" is not a duration such as 5s`);
    return seconds;
  }

  private bytes(size: string | number | undefined): number | undefined {
    const bytes = typeof size === 'string' ? memoryBytes(size) : size;
    if (Number.isNaN(bytes)) throw new InputError(`${this.where}: "${size}" is not a size such as 512m`);
    return bytes;
  }
}

function argv(command: string | string[] | undefined): string[] | undefined {
  return typeof command === 'string' ? splitCommand(command) : command;
}

function shortVolume(spec: string): Exclude<ComposeVolume, string> {
  const [source = '', target, mode = ''] = spec.split(':');
  if (target === undefined) return { type: 'volume', target: source };
  return { type: /^[./~]/.test(source) ? 'bind' : 'volume', source, target, read_only: mode.split(',').includes('ro') };
}
