import { isForeign } from '../../shared/file-rules.ts';
import { dirOf, looseJson, pinOf, type Table, tableAt, textOf } from '../../shared/loose.ts';
import type { Dependency, ManifestReader, Package } from '../../shared/package.ts';

const SECTIONS = {
  dependencies: 'runtime',
  optionalDependencies: 'runtime',
  peerDependencies: 'runtime',
  devDependencies: 'development',
} as const;

export const npmManifests: ManifestReader = {
  name: 'npm',
  isManifest: (path) => /(^|\/)package\.json$/.test(path) && !isForeign(path),
  packages: (manifests) => [...manifests].flatMap(([path, text]) => packageOf(path, looseJson(text))),
};

function packageOf(path: string, manifest: Table): Package[] {
  const dependencies = Object.entries(SECTIONS).flatMap(([section, scope]) =>
    Object.entries(tableAt(manifest, section)).flatMap(([name, constraint]) =>
      typeof constraint === 'string' ? [dependencyOf(name, constraint, scope)] : [],
    ),
  );
  const name = textOf(manifest.name) ?? '';
  const dir = dirOf(path);
  // In a subfolder, a file with neither only sets the module type.
  if (name === '' && dependencies.length === 0 && (dir !== '' || Object.keys(manifest).length === 0)) return [];
  return [
    { ecosystem: 'npm', name, version: textOf(manifest.version), license: textOf(manifest.license), dir, dependencies },
  ];
}

function dependencyOf(name: string, constraint: string, scope: Dependency['scope']): Dependency {
  const aliased = /^npm:(@?[^@]+)/.exec(constraint)?.[1];
  const revision = /(?:#|\/(?:archive|tarball|tar\.gz)\/)(\w+)(?:\.tar\.gz)?$/.exec(constraint)?.[1];
  return { name: aliased ?? name, constraint, scope, ...pinOf(revision) };
}
