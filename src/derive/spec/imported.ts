import { membersOf, takenThrough } from '../../analysis/uses.ts';
import { languageFor } from '../../languages/index.ts';
import type { SourceFile } from '../../languages/shared/library.ts';
import type { Inventory, Ruled } from './inventory.ts';

/** What the library's tests, and the files of its siblings, take from it. */
export function importedBy(
  tests: readonly SourceFile[],
  users: readonly SourceFile[],
  library: Ruled,
): Inventory['imported'] {
  const imported: Inventory['imported'] = new Map();
  const resolve = library.rules.resolver(library);
  const add = (module: string, names: readonly string[]): void =>
    void imported.set(module, new Set([...(imported.get(module) ?? []), ...names]));
  for (const [index, { file, outline }] of [...tests, ...users].entries()) {
    if (languageFor(file)?.library !== library.rules) continue;
    // A sibling's relative imports are of its own files.
    for (const entry of outline.imports.filter(({ module }) => index < tests.length || !module.startsWith('.'))) {
      const reached = resolve(file, entry);
      if (!reached) continue;
      add(reached.module, takenThrough(entry, outline));
      for (const inner of reached.inner ?? []) {
        const members = membersOf(inner.local, outline);
        if (members.length > 0) add(inner.module, members);
      }
    }
  }
  return imported;
}
