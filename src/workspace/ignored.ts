import { gitignoresIn, matcherFor } from '../git/ignore-rules.ts';
import type { TreeEntry } from '../git/objects.ts';
import { allProtections } from '../languages/protections.ts';

/** Whether git would ignore a new file, by the rules of this tree and by what tools are known to leave behind. */
export async function ignoreRules(
  store: string,
  files: ReadonlyMap<string, TreeEntry>,
): Promise<(file: string) => boolean> {
  const gitignores = await gitignoresIn(store, files);
  const always = allProtections().flatMap(({ leftovers = [], toolOutput = [] }) =>
    files.size === 0 ? [...leftovers, ...toolOutput] : leftovers,
  );
  return matcherFor(gitignores.set('.', [...always, gitignores.get('.') ?? ''].join('\n')));
}

/** Whether a file is one that tools of some language write, whatever a repository's own rules say. */
export function leftByTools(kind: 'leftovers' | 'toolOutput'): (file: string) => boolean {
  return matcherFor(
    new Map([
      [
        '.',
        allProtections()
          .flatMap((protection) => protection[kind] ?? [])
          .join('\n'),
      ],
    ]),
  );
}
