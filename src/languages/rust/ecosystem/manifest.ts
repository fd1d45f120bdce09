import { isForeign } from '../../shared/file-rules.ts';
import { dirOf, looseToml, pinOf, type Table, tableAt, textOf } from '../../shared/loose.ts';
import type { Dependency, ManifestReader, Package } from '../../shared/package.ts';

const SECTIONS = {
  dependencies: 'runtime',
  'build-dependencies': 'runtime',
  'dev-dependencies': 'development',
} as const;

export const cargoManifests: ManifestReader = {
  name: 'cargo',
  isManifest: (path) => /(^|\/)Cargo\.toml$/.test(path) && !isForeign(path),
  packages(manifests) {
    const byDir = new Map([...manifests].map(([path, text]) => [dirOf(path), looseToml(text)]));
    return [...byDir].flatMap(([dir, manifest]) => crateOf(dir, manifest, rootOf(dir, byDir) ?? manifest));
  },
};

function rootOf(dir: string, byDir: ReadonlyMap<string, Table>): Table | undefined {
  const manifest = byDir.get(dir);
  if (manifest?.workspace) return manifest;
  return dir === '' ? undefined : rootOf(dirOf(dir), byDir);
}

function crateOf(dir: string, manifest: Table, root: Table): Package[] {
  const crate = tableAt(manifest, 'package');
  const name = textOf(crate.name);
  if (!name) return [];
  const inherited = (key: string): string | undefined =>
    textOf((tableAt(crate, key).workspace ? tableAt(root, 'workspace', 'package') : crate)[key]);
  const dependencies = [manifest, ...Object.values(tableAt(manifest, 'target'))].flatMap((table) =>
    Object.entries(SECTIONS).flatMap(([section, scope]) =>
      Object.entries(tableAt(table, section)).map(([key, value]) => dependencyOf(key, value, scope, root)),
    ),
  );
  return [
    { ecosystem: 'cargo', name, version: inherited('version'), license: inherited('license'), dir, dependencies },
  ];
}

function dependencyOf(key: string, written: unknown, scope: Dependency['scope'], root: Table): Dependency {
  const value = tableAt(written).workspace ? tableAt(root, 'workspace', 'dependencies')[key] : written;
  const details = tableAt(value);
  const name = textOf(details.package) ?? key;
  const patch = tableAt(root, 'patch', 'crates-io', name);
  const source = patch.git ? patch : details;
  const revision = textOf(source.rev ?? source.tag ?? source.branch);
  const url = textOf(source.git)?.concat(revision ? `#${revision}` : '');
  const constraint = url ?? textOf(value) ?? textOf(details.version) ?? textOf(details.path) ?? '*';
  return { name, constraint, scope, ...pinOf(source.rev) };
}
