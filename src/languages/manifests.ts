import { goManifests } from './go/ecosystem/manifest.ts';
import { mavenManifests } from './java/ecosystem/manifest.ts';
import { npmManifests } from './javascript/ecosystem/manifest.ts';
import { pythonManifests } from './python/ecosystem/manifest.ts';
import { cargoManifests } from './rust/ecosystem/manifest.ts';
import type { ManifestReader, Package } from './shared/package.ts';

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
