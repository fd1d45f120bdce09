import { posix } from 'node:path';
import type { Import, Outline } from './facts.ts';
import type { Package } from './package.ts';

/** One version of one repository. */
export interface Sources {
  repo: string;
  files: ReadonlyMap<string, string>;
  packages: readonly Package[];
  outline(file: string): Outline | undefined;
}

/** What an import reaches. */
export interface Target<S extends Sources = Sources> {
  code: S;
  /** The files that make up the module. Empty when there is no such module, undefined when we cannot tell. */
  files?: string[];
}

export interface Link<S extends Sources = Sources> extends Import {
  target: Target<S>;
}

/** Where a language's imports lead, among repositories that lie side by side. */
export interface Resolution {
  /** A file that imports from this repository holds one of these words, or the repository's name. */
  namesOf(code: Sources): string[];
  /** `repos` begins with the one that has `file`. Undefined for a module of the platform or of a third party. */
  resolve<S extends Sources>(module: string, file: string, repos: readonly S[]): Target<S> | undefined;
  /** Modules that a file names without importing them. */
  implied?(code: Sources, file: string): Import[];
  /** The module that an imported name would be, where it can be one. */
  submodule?(module: string, name: string): string;
  /** Whether a module has this name without exporting it. */
  grants?(link: Link, name: string): boolean;
  /** Whether what is imported may have members that the module's exports do not list. */
  isOpen?(link: Link): boolean;
}

export function packageNames({ packages }: Sources, ecosystem: string): string[] {
  return packages.flatMap((one) => (one.ecosystem === ecosystem && one.name ? one.name : []));
}

/** The path in this repository that `package/sub/path` names. A repository's own name counts as a package at its root. */
export function pathInPackage({ repo, packages }: Sources, ecosystem: string, module: string): string | undefined {
  const declared = packages.filter((one) => one.ecosystem === ecosystem && one.name);
  const found = [...declared.sort((a, b) => b.name.length - a.name.length), { name: repo, dir: '' }].find(({ name }) =>
    `${module}/`.startsWith(`${name}/`),
  );
  return found && posix.join(found.dir || '.', module.slice(found.name.length));
}
