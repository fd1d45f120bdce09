/** The members that a language's own values have, and that no repository has to offer. */
export interface BuiltIns {
  /** So common that they say nothing about a repository, in whatever language it is. */
  everyday: readonly string[];
  /** Further methods, by which to know a misspelling. */
  methods?: readonly string[];
  /** What is read without a call. */
  properties?: readonly string[];
}

/** How to read what a language's compiler and runtime say. */
export interface Diagnostics {
  builtIns?: BuiltIns;
  /** In a complaint about a missing member: the type that lacks it, without its package. */
  holder?: RegExp;
  /** In a complaint about a missing member: the name that may have been meant. */
  suggestion?: RegExp;
}

export const listed = (names: string): string[] => names.split(/\s+/);
