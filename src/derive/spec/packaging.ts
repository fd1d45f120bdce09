import path from 'node:path/posix';
import { BENCHMARK } from '../source.ts';
import type { Emptied } from './emptied.ts';

/** The files of a solution, as the document tells of them. */
export interface Packaging {
  /** Given in full: the manifest, and the settings of the build and the runner, which nobody could guess. */
  given: Map<string, string>;
  /** Only named. */
  layout: string[];
}

export function packagingOf(repo: Emptied): Packaging {
  const given = repo.rules.givenFiles(repo, repo.solution);
  return { given, layout: layoutOf(repo).filter((file) => !given.has(file)) };
}

/** The code, whatever lies in its folders, and whatever it loads from elsewhere. */
function layoutOf(repo: Emptied): string[] {
  const { code, solution, rules } = repo;
  const folders = [...new Set(code.map((file) => `${path.dirname(file)}/`))];
  const loaded = new Set([...code, ...(rules.loadedFiles?.(repo) ?? [])]);
  const isBeside = (file: string): boolean =>
    !BENCHMARK.test(file) && folders.some((folder) => file.startsWith(folder));
  return solution.filter((file) => loaded.has(file) || isBeside(file));
}
