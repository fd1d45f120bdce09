import { cargoManifests } from './cargo/manifest.ts';
import { goManifests } from './go/manifest.ts';
import { mavenManifests } from './maven/manifest.ts';
import { npmManifests } from './npm/manifest.ts';
import type { ManifestReader, Package } from './package.ts';
import { pythonManifests } from './python/manifest.ts';

export const MANIFEST_READERS: readonly ManifestReader[] = [
  npmManifests,
  pythonManifests,
  goManifests,
  cargoManifests,
  mavenManifests,
];

export function isManifest(path: string): boolean {
  return MANIFEST_READERS.some((reader) => reader.isManifest(path));
}

/** The packages that these files declare, in every ecosystem, those nearest the root first. */
export function packagesIn(files: ReadonlyMap<string, string>): Package[] {
  return MANIFEST_READERS.flatMap((reader) =>
    reader.packages(new Map([...files].filter(([path]) => reader.isManifest(path)))),
  ).sort((a, b) => a.dir.length - b.dir.length);
}
