import { isForeign } from '../../shared/file-rules.ts';
import { dirOf, pinOf } from '../../shared/loose.ts';
import type { Dependency, ManifestReader, Package } from '../../shared/package.ts';

export const goManifests: ManifestReader = {
  name: 'go',
  isManifest: (path) => /(^|\/)go\.mod$/.test(path) && !isForeign(path),
  packages: (manifests) => [...manifests].flatMap(([path, text]) => moduleOf(path, directivesOf(text))),
};

/** Each directive as its words, with blocks unfolded. */
function directivesOf(text: string): string[][] {
  const directives: string[][] = [];
  let block: string[] = [];
  for (const line of text.split('\n')) {
    const words = line.replace(/\/\/.*/, '').match(/[()]|[^\s"`()]+/g) ?? [];
    if (words.at(-1) === '(') block = words.slice(0, 1);
    else if (words[0] === ')') block = [];
    else if (words.length > 0) directives.push([...block, ...words]);
  }
  return directives;
}

function moduleOf(path: string, directives: string[][]): Package[] {
  const name = directives.find(([verb]) => verb === 'module')?.[1];
  if (!name) return [];
  const replaced = new Map<string | undefined, string | undefined>();
  for (const words of directives) {
    if (words[0] === 'replace') replaced.set(words[1], words[words.indexOf('=>') + 2]);
  }
  const dependencies = directives.flatMap(([verb, required, version]): Dependency[] => {
    if (verb !== 'require' || !required || !version) return [];
    const constraint = replaced.get(required) ?? version;
    const revision = /\d{14}-([0-9a-f]{12})(\+incompatible)?$/.exec(constraint)?.[1];
    return [{ name: required, constraint, scope: 'runtime', ...pinOf(revision) }];
  });
  // A module's version is its tag.
  return [{ ecosystem: 'go', name, version: undefined, dir: dirOf(path), dependencies }];
}
