/** What the local sandbox takes from the host for a language. */
export interface HostTools {
  /** Sessions see the folders in which these are installed. */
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
}
