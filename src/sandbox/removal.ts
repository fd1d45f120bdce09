import path from 'node:path/posix';
import { commandLine } from './shell-words.ts';

const PATHS_PER_COMMAND = 200;

function inBatches(files: readonly string[]): string[][] {
  const starts = Array.from({ length: Math.ceil(files.length / PATHS_PER_COMMAND) }, (_, n) => n * PATHS_PER_COMMAND);
  return starts.map((start) => files.slice(start, start + PATHS_PER_COMMAND));
}

/** Shell commands that delete files and, as git does, the folders that this empties. */
export function removing(files: readonly string[]): string[] {
  return inBatches(files).flatMap((batch) => {
    const parents = [...new Set(batch.map((file) => path.dirname(file)))];
    return [`rm -rf -- ${commandLine(batch)}`, `{ rmdir -p -- ${commandLine(parents)} 2>/dev/null || :; }`];
  });
}

/** Shell commands that delete a folder where one of these files goes, or a file where one of their folders does. */
export function makingWayFor(files: readonly string[]): string[] {
  const folders = new Set<string>();
  for (const file of files) {
    for (let folder = path.dirname(file); folder !== path.dirname(folder); folder = path.dirname(folder))
      folders.add(folder);
  }
  return [
    ...inBatches([...folders]).map(
      (batch) => `for f in ${commandLine(batch)}; do [ -d "$f" ] || rm -f -- "$f" 2>/dev/null || :; done`,
    ),
    ...inBatches(files).map((batch) => `rm -rf -- ${commandLine(batch)}`),
  ];
}
