import { homedir } from 'node:os';
import path from 'node:path';
import type { ComposeModel, ModelService, ModelVolume } from '../../instance/compose-model.ts';
import { InputError } from '../../instance/errors.ts';
import type { Build, Origin, ServiceMount } from '../../instance/service.ts';
import { exists, isWithin } from '../files.ts';
import { isRemote } from './gather.ts';
import type { HostGuard } from './guard.ts';
import { type ComposeTree, readOwn, STAGED, WORKSPACE } from './tree.ts';

/** For a Dockerfile that does not lie in its context. */
const ADDED_DOCKERFILE = '.lockstep.Dockerfile';

export interface Site {
  tree: ComposeTree;
  guard: HostGuard;
  instanceDir: string;
  where: string;
}

export function withValues(variables: Record<string, string | null> = {}): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => (value === null ? [] : [[name, value]])),
  );
}

export async function buildOf(given: NonNullable<ModelService['build']>, site: Site): Promise<Build> {
  const { context, dockerfile = 'Dockerfile', dockerfile_inline: inline, target } = given;
  const { guard, where } = site;
  if (isRemote(context)) throw new InputError(`${where}: the build context ${context} is not in the instance`);
  if (given.network === 'host') guard.require(where, 'build.network: host');
  const file = path.resolve(context, dockerfile);
  const recipe: Origin = inline === undefined ? await originOf(file, site) : { kind: 'text', text: inline };
  const text = recipe.kind === 'repo' ? undefined : await readOwn(recipe);
  if (recipe.kind === 'copy' && !text) throw new InputError(`${where}: ${recipe.source} does not exist`);
  let parts = await partsOf(context, site);
  await requirePresent(parts, where);
  if (text && parts.length > 1) {
    // A folder that merely holds the repositories need not be built again for every patch.
    const { mayCopy } = await import('../dockerfile.ts');
    parts = parts.filter(({ origin, at }) => origin.kind !== 'repo' || mayCopy(String(text), at));
  }
  const ignoreFiles = [...(inline === undefined ? [`${file}.dockerignore`] : []), `${context}/.dockerignore`];
  return {
    parts,
    recipe,
    dockerfile: inline === undefined && isWithin(context, file) ? path.relative(context, file) : ADDED_DOCKERFILE,
    ignoreFiles: await Promise.all(ignoreFiles.map((each) => originOf(each, site, false))),
    args: withValues(given.args),
    target,
    hostNetwork: given.network === 'host',
  };
}

export async function mountsOf(raw: ModelService, model: ComposeModel, site: Site): Promise<ServiceMount[]> {
  const mounts: ServiceMount[] = [];
  for (const volume of raw.volumes ?? []) mounts.push(...(await volumeMounts(volume, model, site)));
  for (const spec of raw.tmpfs ?? []) {
    const [target = '', options = ''] = spec.split(/:(.*)/);
    mounts.push({ kind: 'tmpfs', target, options });
  }
  for (const kind of ['secrets', 'configs'] as const) {
    for (const { source, target: given = source, mode, uid, gid } of raw[kind] ?? []) {
      const { file, content, environment = '' } = model[kind]?.[source] ?? {};
      const target = path.posix.resolve(kind === 'secrets' ? '/run/secrets' : '/', given);
      if (file !== undefined) {
        const origin = await originOf(file, site);
        await requirePresent([{ origin }], site.where);
        mounts.push({ ...origin, target, readOnly: true });
        continue;
      }
      const text = content ?? model['x-lockstep-values']?.[environment] ?? '';
      const bits = typeof mode === 'string' ? Number.parseInt(mode, 8) : (mode ?? 0o444);
      mounts.push({
        kind: 'text',
        text,
        mode: bits,
        uid: Number(uid ?? 0),
        gid: Number(gid ?? 0),
        target,
        // Compose copies these in.
        readOnly: false,
      });
    }
  }
  if (mounts.some(({ target }) => path.posix.resolve('/', target) === WORKSPACE)) {
    throw new InputError(`${site.where}: Lockstep mounts ${WORKSPACE} itself`);
  }
  return mounts;
}

async function volumeMounts(volume: ModelVolume, { volumes }: ComposeModel, site: Site): Promise<ServiceMount[]> {
  const { type, source, target, read_only: readOnly = false } = volume;
  const { tree, guard, where } = site;
  if (type === 'tmpfs') {
    const { size, mode } = volume.tmpfs ?? {};
    const options = [size && `size=${size}`, mode && `mode=${mode.toString(8)}`, readOnly && 'ro'];
    return [{ kind: 'tmpfs', target, options: options.filter(Boolean).join(',') }];
  }
  if (type === 'volume' || source === undefined) {
    // Volumes with the same `name` are one.
    const shared = source && volumes?.[source]?.name;
    const name = Object.keys(volumes ?? {}).find((key) => shared && volumes?.[key]?.name === shared) ?? source;
    return [{ kind: 'volume', name, target, readOnly, noCopy: volume.volume?.nocopy }];
  }
  if (path.resolve(source) === path.join(STAGED, site.instanceDir)) {
    throw new InputError(`${where}: mounting the instance's folder would show the agent's environment the answers`);
  }
  const parts = await tree.partsOf(source, where);
  if (parts) return parts.map(({ origin, at }) => ({ ...origin, target: path.posix.join(target, at), readOnly }));
  guard.require(where, `the host mount ${onHost(source)} (${readOnly ? 'read-only' : 'writable'})`);
  return [{ kind: 'host', source: onHost(source), target, readOnly }];
}

function onHost(file: string): string {
  return file.replace(/^(.*?\/)?~(?=\/|$)/, () => homedir());
}

/** What an absolute path names is copied from this machine. */
async function partsOf(given: string, { tree, where }: Site, isNamed = true): Promise<Build['parts']> {
  const parts = await tree.partsOf(given, where, isNamed);
  return parts ?? [{ origin: await tree.locate(onHost(given), where, isNamed), at: '' }];
}

async function originOf(file: string, site: Site, isNamed = true): Promise<Origin> {
  const [part] = await partsOf(file, site, isNamed);
  if (part?.at !== '') throw new InputError(`${site.where}: ${file.replace(STAGED, '')} is a folder, not a file`);
  return part.origin;
}

async function requirePresent(parts: readonly { origin: Origin }[], where: string): Promise<void> {
  for (const { origin } of parts) {
    if (origin.kind === 'copy' && !(await exists(origin.source))) {
      throw new InputError(`${where}: ${origin.source} does not exist`);
    }
  }
}
