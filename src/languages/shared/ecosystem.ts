import type { Suite } from '../../instance/manifest.ts';
import type { Import } from './facts.ts';
import type { ManifestReader, Package } from './package.ts';
import type { Toolchain } from './toolchain.ts';

/** One commit of a repository, in memory. Paths are relative to the repository. */
export interface Snapshot {
  commit: string;
  files: readonly string[];
  /** Undefined for a file that is missing, binary, a link, or too large. */
  text(path: string): string | undefined;
  /** What a text imports, by its outline. The file's name gives the language, which must be one of those in `files`. */
  importsIn(file: string, text: string): readonly Import[];
  /** Of every ecosystem. */
  packages: readonly Package[];
  /** The pinned commit, by path. */
  submodules: ReadonlyMap<string, string>;
  /** The nearest tag at or before the commit, and how many commits follow it. */
  tag: { name: string; distance: number } | undefined;
}

/** One repository's part of a change. */
export interface RepoChange {
  /** Its folder under $WORKSPACE. */
  name: string;
  /** OWNER/REPO. */
  repo: string;
  base: Snapshot;
  head: Snapshot;
  /** When `head` was committed. */
  date: Date;
  /** The paths that each patch changes, deleted ones too. A file that was split is in both. */
  solution: readonly string[];
  tests: readonly string[];
  /** For an imported row. Their files are among `tests`, changed or not. */
  listed?: readonly ListedTest[];
  /** A sibling's tests run these of its programs. `options` are what the sibling's scripts give its build. */
  served?: { programs: string[]; options: string[] };
  /** Its tests talk to a sibling's program, and wait on it. So unchanged files are not run beside the changed ones. */
  isClient?: boolean;
}

/** What a repository can be started as. */
export interface Program {
  name: string;
  /**
   * Shell words that start it, where one that begins with ./ is a path in the repository. Without them, each cell's
   * build of a served repository must empty `programsDir`, and leave the program there.
   */
  command?: string;
  /** It expects to start in its repository. */
  inCheckout?: boolean;
}

/** A test that another benchmark lists, and that must therefore be run. */
export interface ListedTest {
  /** Its name in the list, less any file in front. */
  title: string;
  /** Those that may hold it. */
  files: readonly string[];
  /** Whether its name says which. */
  namesFile: boolean;
  isTarget: boolean;
}

export interface Change {
  /** Upstream first, as far as their dependencies allow. Builds run in this order. */
  repos: readonly RepoChange[];
  /** When its last part landed. Third-party packages and toolchains are of this time. */
  date: Date;
  /** `related`: the changed test files and those that exercise the changed source. */
  tests: 'related' | 'all';
}

/** One ecosystem's share of an instance. Scripts are POSIX shell. */
export interface Plan {
  /** The official image of the period. Every script must also work on a plain Debian image, and on a bare host. */
  image: string;
  /** Provided before any `setup` runs. */
  toolchains: Toolchain[];
  /** Values may use $WORKSPACE. */
  env: Record<string, string>;
  /** Folders to put first on $PATH. They may use $WORKSPACE. */
  path: string[];
  /** Runs once under `sh -e`, with network, from $WORKSPACE, on the base checkouts, whose tracked files it must keep. */
  setup: string;
  /** Runs after every `setup`, and fails unless each sibling's checkout is what its dependants load. */
  linkProof: string;
  /** By repository name. Each runs in its repository, in every cell, without network. */
  builds: Record<string, string>;
  suites: Suite[];
  /** By repository name: a folder that holds its files, with what its build made beside them. It may use $WORKSPACE. */
  builtIn?: Record<string, string>;
  /** Globs from $WORKSPACE, for files that could rewrite outcomes and are not protected by default. */
  protect?: string[];
  /** For each build and suite, where the default is too short. */
  testSeconds?: number;
  /** What the user should know: a guess that was made, or something that was left out. */
  notes?: string[];
}

/** A source file that holds tests of its own, as it is after each patch alone. */
export interface SplitFile {
  solution: string;
  tests: string;
}

/**
 * One kind of package, such as npm's or Cargo's, and how to build and test it. Pure: it reads snapshots and writes
 * scripts. It gets a repository in which it has a package, when the change there touches one of its languages, when the
 * package and a sibling depend on one another, or when no other gets it.
 */
export interface Ecosystem extends ManifestReader {
  /** Other ecosystems that must also get this repository, as Cargo must for a Rust extension under Python. */
  requires?(repo: RepoChange): string[];
  /** The packages of a repository in its language that has no manifest. `all` are those of the change. */
  undeclared?(repo: RepoChange, end: 'base' | 'head', all: readonly RepoChange[]): Package[];
  /** A package of the repository, with what its manifest leaves out of names filled in. `all` are those of the change. */
  completed?(found: Package, repo: RepoChange, all: readonly RepoChange[]): Package;
  /** What a sibling's tests could run as their server. */
  programs?(repo: RepoChange): Program[];
  /** Whether a changed file belongs with the hidden tests. Undefined leaves it to the common rules. */
  isTest?(path: string, snapshot: Snapshot, base: Snapshot): boolean | undefined;
  /** Parts a changed source file from the tests inside it. `before` is undefined for a new file. */
  splitFile?(path: string, before: string | undefined, after: string): SplitFile | undefined;
  /**
   * `own` is the part of `change.repos` that it got, never empty. Where ecosystems share a repository, their
   * scripts run in the order of the registry. Throws a BuildError for what it cannot build.
   */
  plan(own: readonly RepoChange[], change: Change): Plan;
}

/** A candidate that cannot become an instance. It is reported, and the batch goes on. */
export class BuildError extends Error {
  override readonly name = 'BuildError';
}

/** For toolchains, caches and helper scripts: kept by both sandboxes, and outside every repository. */
export const TOOLS = '$WORKSPACE/.lockstep';

export function programsDir({ name }: Pick<RepoChange, 'name'>): string {
  return `${TOOLS}/programs/${name}`;
}
