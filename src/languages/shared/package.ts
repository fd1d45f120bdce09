export interface Dependency {
  /** Normalised as `Package.name` is. */
  name: string;
  /** As written: a range, a pin, a pseudo-version, a git URL. */
  constraint: string;
  scope: 'runtime' | 'development';
  /** The commit, or its prefix, where the constraint names one. */
  commit?: string;
}

/** One publishable unit of a repository. */
export interface Package {
  /** The name of its ecosystem. */
  ecosystem: string;
  /** What dependants call it: an npm or crate name, a PEP 503 name, a module path, `group:artifact`. Empty if it has none. */
  name: string;
  version: string | undefined;
  /** As declared, where the manifest has a field for an SPDX expression. */
  license?: string | undefined;
  /** Relative to the repository; empty at its root. */
  dir: string;
  dependencies: Dependency[];
}

/** The part of an ecosystem that mining and building share. Pure, and tolerant: history holds broken manifests. */
export interface ManifestReader {
  name: string;
  isManifest(path: string): boolean;
  /** A name as `Package.name` has it, where several spellings mean one package. */
  normalise?(name: string): string;
  /** `manifests` holds the text of every file of one commit that `isManifest` accepts, by path. */
  packages(manifests: ReadonlyMap<string, string>): Package[];
}

/** Whether it is named after one of `others`, which it requires, as a binding may be. They never mean it by that name. */
export function isNamesake(found: Package, others: readonly Package[]): boolean {
  const isOriginal = ({ ecosystem, name }: Package): boolean => ecosystem === found.ecosystem && name === found.name;
  return found.dependencies.some(({ name }) => name === found.name) && others.some(isOriginal);
}
