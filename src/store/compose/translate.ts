import { type ComposeModel, composeModelSchema, HOST_KEYS, type ModelService } from '../../instance/compose-model.ts';
import { InputError, UnsupportedError } from '../../instance/errors.ts';
import type { Composition } from '../../instance/instance.ts';
import { memoryBytes } from '../../instance/manifest.ts';
import type { Service } from '../../instance/service.ts';
import { describeIssue } from '../input.ts';
import { fields } from './gather.ts';
import { buildOf, mountsOf, type Site, withValues } from './sources.ts';
import { parseDuration } from './values.ts';

/** A busy machine must not make a healthy service look dead, however impatient its check. */
const MIN_PATIENCE_SECONDS = 15;
const MIN_PROBE_SECONDS = 5;
const WORKSPACE_KEYS = ['environment', 'depends_on', 'networks'];

/** From the resolved model to the services that Lockstep starts. `site.where` names the file. */
export async function translate(resolved: unknown, order: readonly string[], site: Site): Promise<Composition> {
  const model = checked(resolved, site.where);
  const { workspace = {}, ...others } = model.services;
  const extra = Object.entries(workspace).find(([key, value]) => value != null && !WORKSPACE_KEYS.includes(key));
  if (extra) throw new InputError(`${site.where}: services.workspace is Lockstep's own, and takes no "${extra[0]}"`);
  const services: Service[] = [];
  for (const [name, raw] of Object.entries(others).sort(([a], [b]) => order.indexOf(a) - order.indexOf(b))) {
    services.push(await serviceOf(name, raw, model, { ...site, where: `${site.where}: services.${name}` }));
  }
  checkOrder(site.where, services);
  checkLinks(site.where, model, services);
  return {
    services: site.tree.inWorkspace ? withNetworks(services, model) : services,
    workspaceEnv: withValues(workspace.environment),
    loopbackServices: model['x-lockstep']?.loopback ?? false,
  };
}

/** For a repository's own file, where a patch that leaves a service off a network must fail as it would in Compose. */
function withNetworks(services: Service[], model: ComposeModel): Service[] {
  const placed = services.map((service) => {
    const { networks = { default: {} } } = model.services[service.name] ?? {};
    return { ...service, networks: Object.keys(networks) };
  });
  const allMeet = placed.every((a) => placed.every((b) => a.networks.some((name) => b.networks.includes(name))));
  return allMeet ? services : placed;
}

function checked(resolved: unknown, file: string): ComposeModel {
  const refuse = (what: string): never => {
    throw new InputError(`${file}: ${what} reaches outside the instance, and is never run`);
  };
  for (const [name, service] of Object.entries(fields(fields(resolved).services))) {
    const key = HOST_KEYS.find((each) => each in fields(service));
    if (key) refuse(`services.${name}: ${key}`);
  }
  for (const kind of ['volumes', 'networks', 'secrets', 'configs']) {
    for (const [name, declared] of Object.entries(fields(fields(resolved)[kind]))) {
      const key = ['external', 'driver_opts'].find((each) => fields(declared)[each]);
      if (key) refuse(`${kind}.${name}: ${key}`);
    }
  }
  const result = composeModelSchema.safeParse(resolved);
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 5).map(describeIssue).join('; ');
  throw new UnsupportedError(`${file}: Lockstep cannot run this as Compose would: ${faults}`);
}

async function serviceOf(name: string, raw: ModelService, model: ComposeModel, site: Site): Promise<Service> {
  guardSettings(raw, site);
  const all = Object.values(model.services);
  const linked = all.flatMap(({ links = [] }) => links.map((link) => link.split(':'))).filter(([to]) => to === name);
  const aliases = [raw.hostname, raw.container_name, ...linked.map(([, alias]) => alias)];
  // A service may name the image that another builds.
  const build = raw.build ?? all.find((other) => other.build && raw.image && other.image === raw.image)?.build;
  const { resources, restart_policy: policy } = raw.deploy ?? {};
  return {
    name,
    aliases: [...new Set([...aliases, ...Object.values(raw.networks ?? {}).flatMap((it) => it.aliases)])].flatMap(
      (alias) => alias ?? [],
    ),
    hostname: raw.hostname,
    image: build ? undefined : raw.image,
    platform: raw.platform,
    build: build && (await buildOf(build, site)),
    entrypoint: raw.entrypoint ?? undefined,
    // The engine takes an empty command for none.
    command: raw.command?.length ? raw.command : undefined,
    env: withValues(raw.environment),
    unset: Object.entries(raw.environment ?? {}).flatMap(([variable, value]) => (value === null ? variable : [])),
    workingDir: raw.working_dir,
    user: raw.user,
    groups: raw.group_add?.map(String) ?? [],
    health: healthOf(raw.healthcheck, site.where),
    dependsOn: Object.entries(raw.depends_on ?? {}).flatMap(([other, { required }]) =>
      other === 'workspace' || (required === false && !Object.hasOwn(model.services, other)) ? [] : other,
    ),
    runsToCompletion: all.some(({ depends_on }) => depends_on?.[name]?.condition === 'service_completed_successfully'),
    restart: policy ? policy.condition !== 'none' : (raw.restart ?? 'no') !== 'no',
    ports: [...(raw.expose ?? []), ...(raw.ports ?? []).map(({ target }) => target)].map(String),
    mounts: await mountsOf(raw, model, site),
    readOnly: raw.read_only ?? false,
    terminal: raw.tty ?? false,
    openInput: raw.stdin_open ?? false,
    stopSignal: raw.stop_signal,
    extraHosts: (raw.extra_hosts ?? []).map((line) => line.replace('=', ':')),
    sysctls: raw.sysctls ?? {},
    memoryBytes: bytes(resources?.limits?.memory ?? raw.mem_limit, site.where),
    shmBytes: bytes(raw.shm_size, site.where),
    privileged: raw.privileged ?? false,
    capabilities: raw.cap_add ?? [],
    droppedCapabilities: raw.cap_drop ?? [],
    hostNetwork: raw.network_mode === 'host',
  };
}

function guardSettings(raw: ModelService, { guard, where }: Site): void {
  if (raw.privileged) guard.require(where, 'privileged');
  for (const capability of raw.cap_add ?? []) guard.require(where, `cap_add: ${capability}`);
  if (raw.network_mode === 'host') guard.require(where, 'network_mode: host');
  const never = [
    ...(raw.security_opt ?? [])
      .filter((it) => !/^no-new-privileges([:=]true)?$/.test(it))
      .map((it) => `security_opt: ${it}`),
    ...(raw.extra_hosts ?? []).filter((it) => it.endsWith('host-gateway')).map((it) => `extra_hosts: ${it}`),
  ];
  if (never.length > 0) throw new InputError(`${where}: ${never[0]} reaches outside the instance, and is never run`);
}

function healthOf(given: ModelService['healthcheck'], where: string): Service['health'] {
  const [form, ...rest] = given?.test ?? [];
  if (given?.disable || form === 'NONE') return null;
  if (!given || form === undefined) return undefined;
  if (form !== 'CMD' && form !== 'CMD-SHELL') {
    throw new InputError(`${where}.healthcheck.test must begin with CMD, CMD-SHELL or NONE`);
  }
  const seconds = (text: string): number => {
    const parsed = parseDuration(text);
    if (parsed === undefined) throw new InputError(`${where}.healthcheck: "${text}" is not a duration such as 5s`);
    return parsed;
  };
  const patience = seconds(given.start_period ?? '0') + (given.retries ?? 3) * seconds(given.interval ?? '30s');
  return {
    argv: form === 'CMD' ? rest : ['sh', '-c', rest.join(' ')],
    timeoutSeconds: Math.max(seconds(given.timeout ?? '30s'), MIN_PROBE_SECONDS),
    patienceSeconds: Math.max(patience, MIN_PATIENCE_SECONDS),
  };
}

function bytes(size: string | number | undefined, where: string): number | undefined {
  const count = typeof size === 'string' ? memoryBytes(size) : size;
  if (Number.isNaN(count)) throw new InputError(`${where}: "${size}" is not a size such as 512m`);
  // To the engine, these mean no limit.
  return count !== undefined && count > 0 ? count : undefined;
}

/** Every service sees a link's alias here, so it must not stand for two. */
function checkLinks(file: string, model: ComposeModel, services: readonly Service[]): void {
  for (const link of Object.values(model.services).flatMap(({ links = [] }) => links)) {
    const alias = link.split(':')[1] ?? '';
    if (services.filter(({ name, aliases }) => [name, ...aliases].includes(alias)).length > 1) {
      throw new UnsupportedError(`${file}: links: ${alias} names two services, which Lockstep cannot keep apart`);
    }
  }
}

function checkOrder(file: string, services: readonly Service[]): void {
  const done = new Set<string>();
  const visit = (name: string, trail: string[]): void => {
    const service = services.find((candidate) => candidate.name === name);
    if (!service) throw new InputError(`${file}: ${trail.at(-1)} depends on "${name}", which is not a service`);
    if (trail.includes(name))
      throw new InputError(`${file}: services wait for each other: ${[...trail, name].join(' > ')}`);
    if (!done.has(name)) for (const other of service.dependsOn) visit(other, [...trail, name]);
    done.add(name);
  };
  for (const { name } of services) visit(name, []);
}
