import type { RepoChange, Snapshot } from './ecosystem.ts';
import type { Definition, Import, Outline } from './facts.ts';

/** A repository from which a task is derived. */
export interface Library {
  name: string;
  head: Snapshot;
  /** The files that hold the library itself. */
  code: readonly string[];
  tests: readonly string[];
  /** The folders from which its modules are imported by name. */
  roots: readonly string[];
}

export interface SourceFile {
  file: string;
  text: string;
  outline: Outline;
}

/** What one file offers to those who import it. */
export interface ModuleFacts {
  /** As it is imported. */
  name: string;
  doc?: string | undefined;
  definitions: Definition[];
  exports: string[];
}

/** The library's module that an import names. */
export interface Reached {
  module: string;
  /** The modules that it leads on to, each with what the importing file calls it. */
  inner?: { module: string; local: string }[];
}

/** How a library is described, and installed before any of it is written. `derive spec` needs it. */
export interface LibraryRules {
  /** The manifest that a solution writes. */
  manifest: string;
  /** What setup sees of the empty repository, and scripts for before and after it. */
  start(repo: RepoChange): { base?: Snapshot; prepare?: string; setup?: string };
  roots?(repo: RepoChange): string[];
  /** Its tests may load the source, and so do without a build that fails. */
  mayRunUnbuilt?: boolean;
  description(head: Snapshot): string | undefined;
  /** The manifest, and the settings of the build and the runner, which nobody could guess. */
  givenFiles(library: Library, solution: readonly string[]): Map<string, string>;
  /** What its code loads that is not code, or lies elsewhere. */
  loadedFiles?(library: Library): string[];
  moduleOf(source: SourceFile, library: Library): ModuleFacts;
  resolver(library: Library): (file: string, entry: Import) => Reached | undefined;
  /** Shell words for where the toolchain keeps packages, and the paths that a copy would have, as `find` takes them. */
  copies(library: Library): { places: string; patterns: string[] };
}
