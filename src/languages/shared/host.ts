/** What sandboxes take from the host for a language. */
export interface HostTools {
  /** Local sessions see the folders in which these are installed. */
  programs: readonly string[];
  /** What `doctor` looks for: each program, and the argument that makes it print its version. */
  versions?: Readonly<Record<string, string>>;
  /** Variables that name a toolchain's folder. */
  homes?: readonly string[];
  /** Where that is in the user's home, for those that have a default. */
  defaultHomes?: Readonly<Record<string, string>>;
  /** The entries of /etc that it reads. */
  etc?: RegExp;
  /** Files to put above a workspace that is not isolated, where tools would otherwise find the user's own. */
  fence?: Readonly<Record<string, string>>;
  /** The variables that say where its registries are. Setup gets them, in any sandbox. */
  registries?: RegExp;
  /** The variables that name a file of certificates to trust. */
  certificates?: readonly string[];
  /** What setup gets of the user's configuration files: variables, and the lines of files that will lie in `dir`. */
  settings?(
    linesOf: (files: (string | undefined)[]) => Promise<string[]>,
    dir: string,
  ): Promise<{ env: Record<string, string>; files?: Record<string, string[]> }>;
}

/** A stored run is resumed only where the host's programs give the same fingerprint, so these keep their places in it. */
export const FINGERPRINT_ORDER: readonly string[] = 'node npm python3 python uv go cargo rustc java mvn cc git'.split(
  ' ',
);
