import path from 'node:path';
import type { Snapshot } from '../ecosystem.ts';
import { looseJson, textOf } from '../loose.ts';
import { CODE, inside } from './units.ts';

const SPECIFIER = /\b(?:from|import|(?:require|import|proxyquire|[mM]ock)\s*\()\s*['"]([^'"\n]+)['"]/g;
const ENDINGS = ['', '.js', '.ts', '.cjs', '.mjs', '.cts', '.mts', '.jsx', '.tsx', '.json'];

export interface Imports {
  /** Tracked files. */
  files: string[];
  /** Package names, and built-in modules. */
  packages: string[];
  /** It names a path that is not tracked, which a build has to make. */
  usesBuilt: boolean;
}

/** Reads a commit's imports by pattern. It only guides the choice of tests, so a miss costs little. */
export class ImportGraph {
  private readonly snapshot: Snapshot;
  private readonly tracked: Set<string>;
  private readonly imports = new Map<string, Imports>();

  constructor(snapshot: Snapshot) {
    this.snapshot = snapshot;
    this.tracked = new Set(snapshot.files);
  }

  /** The tracked file that Node or TypeScript would load for this path. */
  resolve(target: string): string | undefined {
    const asFile = (file: string): string | undefined =>
      [file, file.replace(/\.([cm]?)js(x?)$/, '.$1ts$2')]
        .flatMap((stem) => ENDINGS.map((ending) => stem + ending))
        .find((candidate) => this.tracked.has(candidate));
    const main = textOf(looseJson(this.snapshot.text(inside(target, 'package.json')) ?? '{}').main) ?? '';
    return asFile(target) ?? asFile(inside(target, main)) ?? asFile(inside(inside(target, main), 'index'));
  }

  of(file: string): Imports {
    const known = this.imports.get(file);
    if (known) return known;
    const text = (CODE.test(file) && this.snapshot.text(file)) || '';
    const specifiers = [...new Set([...text.matchAll(SPECIFIER)].map(([, specifier = '']) => specifier))];
    const relative = specifiers
      .filter((specifier) => specifier.startsWith('.'))
      .map((specifier) => this.resolve(inside(path.posix.dirname(file), specifier)));
    const imports = {
      files: relative.filter((found) => found !== undefined),
      packages: specifiers.flatMap((specifier) => /^(@[^/]+\/)?[^./][^/]*/.exec(specifier)?.[0] ?? []),
      usesBuilt: relative.includes(undefined),
    };
    this.imports.set(file, imports);
    return imports;
  }

  /** The file, and all that it loads, directly or not. */
  reach(file: string): string[] {
    const reached = new Set([file]);
    for (const each of reached) for (const next of this.of(each).files) reached.add(next);
    return [...reached];
  }
}
