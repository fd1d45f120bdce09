import { allLanguages, languageFor } from '../languages/index.ts';
import { COMMON_FILES, FILE_ROLES, type FileRole, matches, UNLESS_CODE } from '../languages/shared/file-rules.ts';

// What a file is, told by its path from the root of its repository.

export type { FileRole };

/** A file can have several roles, as a lock file among a test's fixtures has. Source is what has no other. */
export function hasRole(file: string, ...roles: FileRole[]): boolean {
  return roles.some((role) =>
    role === 'source'
      ? roleOf(file) === role
      : matches(COMMON_FILES[role], file) ||
        (matches(UNLESS_CODE[role], file) && !isCode(file)) ||
        allLanguages().some(({ files }) => matches(files?.[role], file)),
  );
}

/** Its main role. */
export function roleOf(file: string): FileRole {
  return FILE_ROLES.find((role) => hasRole(file, role)) ?? 'source';
}

/** A test, or a file in a test folder. */
export function isTestPath(file: string): boolean {
  return hasRole(file, 'test');
}

/** A file that a test runner loads by itself, and that could therefore rewrite outcomes. */
export function isRunnerHook(file: string): boolean {
  return hasRole(file, 'runner-hook');
}

export function isGenerated(file: string): boolean {
  return hasRole(file, 'lock', 'generated');
}

/** Describe an interface from which code is generated. */
const INTERFACE_FILE = /\.(proto|thrift|graphql|pyx)$/;

/** Whether the file holds names that another repository could use, whatever its role. */
export function isCode(file: string): boolean {
  return (languageFor(file) !== undefined || INTERFACE_FILE.test(file)) && !hasRole(file, 'generated');
}

/**
 * Whether a change to this file can be behaviour that a test ought to notice. The environment is made before any patch,
 * so a change to a manifest has nothing to act on, unless the build reads it too.
 */
export function holdsBehaviour(file: string): boolean {
  if (hasRole(file, 'manifest') && !hasRole(file, 'build-script')) return false;
  const inert: FileRole[] = ['lock', 'generated', 'changelog', 'docs', 'example', 'tooling', 'declaration'];
  return !hasRole(file, 'test', 'test-support', 'runner-hook', ...inert);
}
