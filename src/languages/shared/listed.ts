import { append } from '../../common/collections.ts';
import type { ReportFormat, Suite } from '../../instance/manifest.ts';
import type { RepoChange, Snapshot } from './ecosystem.ts';

/** All that runs the tests of a repository that declares no package. */
export interface LoosePlan {
  environment: { image: string; setup: string; env: Record<string, string> };
  suite: Suite;
  note: string;
}

/** What it takes to import another benchmark's rows in one language. */
export interface RowRules {
  /** By the names of SWE-bench's log parsers, less `parse_log_`: the format that reads the same logs. */
  logFormats?: Partial<Record<ReportFormat, readonly string[]>>;
  /** Variables for a row's own script, whatever its language, and for the agent. */
  variables?(script: string): { forScript: Record<string, string>; forAgent: Record<string, string> };
  /** A test's name, less what differs between this language's runners. It is given the names of every language. */
  plainName?(name: string): string;
  /** Gives the files that may hold a test whose name does not begin with its file. */
  locator?(snapshot: Snapshot): (name: string) => string[];
  /** Undefined where none of the listed tests is of this language. */
  loosePlan?(repo: RepoChange): LoosePlan | undefined;
}

export function listedFiles({ listed = [] }: Pick<RepoChange, 'listed'>): string[] {
  return [...new Set(listed.flatMap(({ files }) => files))];
}

/** Whether a row's lists, which alone are graded, say all the files that must run. */
export function listsEveryFile({ listed = [] }: Pick<RepoChange, 'listed'>): boolean {
  return listed.length > 0 && listed.every(({ files }) => files.length > 0);
}

/** Gives the files, of those that `isWanted` accepts, that have a key. Each is read once. */
export function filesByKey(
  snapshot: Snapshot,
  isWanted: (file: string) => boolean,
  keysOf: (text: string, file: string) => Iterable<string>,
): (key: string) => string[] {
  const index = new Map<string, string[]>();
  for (const file of snapshot.files.filter(isWanted)) {
    for (const key of new Set(keysOf(snapshot.text(file) ?? '', file))) append(index, key, file);
  }
  return (key) => index.get(key) ?? [];
}

/** The files of the first key that has any. */
export function firstFound(keys: readonly string[], filesOf: (key: string) => string[]): string[] {
  return keys.map(filesOf).find((files) => files.length > 0) ?? [];
}
