import semver from 'semver';
import { BuildError, type Snapshot } from '../../shared/ecosystem.ts';
import { looseJson, tableAt, textOf } from '../../shared/loose.ts';
import { dependenciesOf, inside, pnpmWorkspace, rangesOf, rootOf, runtimeDependenciesOf, type Unit } from './units.ts';

/** What assets/setup/npm/install.cjs changes in one package.json, for as long as it installs. */
interface ManifestEdit {
  /** Ranges that the change adds or moves. */
  set: Record<string, string>;
  /** Linked or stood in for afterwards, or not needed. */
  drop: string[];
  /** For npm, in place of ranges that only pnpm or yarn can read. */
  plain: Record<string, string>;
  /** A workspace that the change does not involve. npm leaves it out. */
  isIdle: boolean;
}

/** One run of a package manager. Paths are from $WORKSPACE. */
export interface Installation {
  dir: string;
  /** The program and its package, for a project that npm does not manage. */
  manager: [string, string] | undefined;
  manifests: Record<string, ManifestEdit>;
  /** What the code, the tests and the build are seen to use. */
  needed: string[];
}

export interface Link {
  from: string;
  name: string;
  /** Undefined for an empty stand-in. */
  to: string | undefined;
}

export const ON_DISK = /^(?:file:|link:|portal:|(?=\.\.?\/))(?!.*\.(?:tgz|tar\.gz|tar)$)(.*)$/;
const HOSTED = /^(git(\+\w+)?|github|gitlab|bitbucket|gist|https?):|^git@|^[\w-][\w.-]*\/[\w.-]+(#.*)?$/;

/** What a package loads that no registry should supply. */
export function linksOf(unit: Unit, involved: readonly Unit[]): Link[] {
  const runtime = runtimeDependenciesOf(unit);
  return [...dependenciesOf(unit)].flatMap(([name, range]): Link[] => {
    const link = (to: string | undefined): Link[] => [{ from: unit.path, name, to }];
    // An alias asks for one release, as a test of compatibility with an old version does, unless the change moves it.
    const aliased = /^(?:npm|workspace):(@?[^@]+)@/.exec(range)?.[1];
    const isCurrent = range.startsWith('workspace:') || rangesOf(unit.base).get(name) !== range || runtime.has(name);
    const wanted = aliased === undefined || aliased === name ? name : isCurrent && aliased;
    const named = involved.filter((other) => other.name === wanted);
    const sibling = named.find(({ repo }) => repo === unit.repo) ?? named[0];
    if (sibling) return link(sibling.path);
    const folder = ON_DISK.exec(range)?.[1];
    if (folder !== undefined) return isInstallable(unit, folder) ? [] : link(inside(unit.path, folder));
    return HOSTED.test(range) && !runtime.has(name) ? link(undefined) : [];
  });
}

function isInstallable({ repo, dir }: Unit, folder: string): boolean {
  return repo.base.text(inside(inside(dir, folder), 'package.json')) !== undefined;
}

/** `all` also has the packages that are not involved, since pnpm and yarn install every workspace. */
export function installationsOf(
  involved: readonly Unit[],
  all: readonly Unit[],
  { used, unused }: { used: ReadonlySet<string>; unused: (unit: Unit) => string[] },
): Installation[] {
  const existed = ({ repo, dir }: Unit): boolean => repo.base.text(inside(dir, 'package.json')) !== undefined;
  const rootFor = (unit: Unit): Unit => (unit.isMember || !existed(unit) ? rootOf(unit, involved) : unit);
  return [...new Set(involved.map(rootFor))].map((root) => {
    if (!existed(root)) throw new BuildError(`${root.path} has no package.json before the change`);
    const members = all.filter((unit) => (unit.isMember || involved.includes(unit)) && rootFor(unit) === root);
    const manifests = new Map(members.filter(existed).map((unit) => [unit.path, editOf(unit, involved, unused(unit))]));
    // The root installs what a package that the change creates will need.
    const created = [...members.filter((unit) => !existed(unit)), ...createdFolders(root, all)];
    const rootEdit = manifests.get(root.path);
    for (const { set } of created.map((unit) => editOf(unit, involved, unused(unit)))) {
      if (rootEdit) rootEdit.set = { ...omit(set, [...dependenciesOf(root).keys()]), ...rootEdit.set };
    }
    const active = members.filter((unit) => involved.includes(unit));
    const needed = active.flatMap((unit) => {
      const runtime = runtimeDependenciesOf(unit);
      return [...dependenciesOf(unit).keys()].filter((name) => runtime.has(name) || used.has(name));
    });
    return {
      dir: root.path,
      manager: members.length > 1 && !hasWorkspaces(root) ? undefined : managerOf(root),
      manifests: Object.fromEntries(manifests),
      needed: [...new Set(needed)],
    };
  });
}

/** Members that only lerna knows of are left to npm, which is told of them. */
function hasWorkspaces({ base, repo }: Unit): boolean {
  return Boolean(base.workspaces ?? pnpmWorkspace(repo.base).packages);
}

function createdFolders(root: Unit, all: readonly Unit[]): Unit[] {
  const targets = linksOf(root, []).map(({ to }) => to);
  return all.filter((unit) => targets.includes(unit.path) && Object.keys(unit.base).length === 0);
}

function omit(ranges: Record<string, string>, names: readonly string[]): Record<string, string> {
  return Object.fromEntries(Object.entries(ranges).filter(([name]) => !names.includes(name)));
}

function editOf(unit: Unit, involved: readonly Unit[], unused: readonly string[]): ManifestEdit {
  const { base, head } = unit.repo;
  const drop = [...new Set([...linksOf(unit, involved).map(({ name }) => name), ...unused])];
  const before = rangesOf(unit.base);
  const wanted = [...rangesOf(unit.manifest)].filter(([name]) => !drop.includes(name));
  const moved = wanted.flatMap(([name, range]) => {
    const plain = plainRange(name, range, head);
    return plain === plainRange(name, before.get(name) ?? '', base) || range.startsWith('workspace:')
      ? []
      : [[name, plain]];
  });
  const foreign = [...before].flatMap(([name, range]) => {
    const plain = plainRange(name, range, base);
    return plain === range || drop.includes(name) ? [] : [[name, plain]];
  });
  return { set: Object.fromEntries(moved), drop, plain: Object.fromEntries(foreign), isIdle: !involved.includes(unit) };
}

function plainRange(name: string, range: string, snapshot: Snapshot): string {
  const catalog = /^catalog:(.*)/.exec(range)?.[1];
  if (catalog !== undefined) {
    const workspace = pnpmWorkspace(snapshot);
    const ranges = {
      ...(catalog ? {} : tableAt(workspace, 'catalog')),
      ...tableAt(workspace, 'catalogs', catalog || 'default'),
    };
    return String(ranges[name] ?? '*');
  }
  const patched = /^patch:@?[^@]+@(?:npm(?::|%3A))?([^#]+)#/.exec(range)?.[1];
  return patched?.replaceAll('%5E', '^') ?? range.replace(/^(link|portal):/, 'file:').replace(/^npm:(?=[\d^~])/, '');
}

/** pnpm's major version, by the version of the lock file that it writes. */
const PNPM_FOR_LOCK: Record<string, string> = {
  '5.1': '5',
  '5.2': '5',
  '5.3': '6',
  '5.4': '7',
  '6.0': '8',
  '6.1': '8',
  '9.0': '9',
};

function managerOf({ repo: { base }, dir }: Unit): Installation['manager'] {
  const declared = textOf(looseJson(base.text(inside(dir, 'package.json')) ?? '').packageManager) ?? '';
  const [, name, version] = /^(pnpm|yarn|npm)@(\d[\w.-]*)/.exec(declared) ?? [];
  const has = (file: string): boolean => base.files.includes(inside(dir, file));
  if (name === 'pnpm' || (!name && has('pnpm-lock.yaml'))) {
    const lock = /^lockfileVersion: '?([\d.]+)/.exec(base.text(inside(dir, 'pnpm-lock.yaml')) ?? '')?.[1];
    // Without a lock file only npm can install as of a date.
    return has('pnpm-lock.yaml') ? ['pnpm', `pnpm@${version ?? PNPM_FOR_LOCK[lock ?? ''] ?? 'latest'}`] : undefined;
  }
  if (name === 'npm' || !has('yarn.lock') || (!name && has('package-lock.json'))) return undefined;
  const isModern =
    /^__metadata:/m.test(base.text(inside(dir, 'yarn.lock')) ?? '') || (semver.coerce(version)?.major ?? 1) > 1;
  return ['yarn', isModern ? `@yarnpkg/cli-dist@${version ?? '3'}` : 'yarn@1'];
}
