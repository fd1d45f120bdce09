import path from 'node:path';
import { matcherFor } from '../../../git/ignore-rules.ts';
import type { Snapshot } from '../../shared/ecosystem.ts';
import type { Import } from '../../shared/facts.ts';
import { looseJson, textOf } from '../../shared/loose.ts';
import { CODE, inside } from './units.ts';

const COMPONENT_SCRIPT = /<script\b[^>]*>(.*?)<\/script>/gs;
const ENDINGS = ['', '.js', '.ts', '.cjs', '.mjs', '.cts', '.mts', '.jsx', '.tsx', '.json'];

export interface Imports {
  /** Tracked files. */
  files: string[];
  /** Package names, and built-in modules. */
  packages: string[];
  /** It names a path that is not tracked, which a build has to make. */
  usesBuilt: boolean;
}

/** Which files of a commit load which. It only guides the choice of tests, so a miss costs little. */
export class ImportGraph {
  private readonly snapshot: Snapshot;
  private readonly tracked: Set<string>;
  private readonly isIgnored: (file: string) => boolean;
  private readonly imports = new Map<string, Imports>();

  constructor(snapshot: Snapshot) {
    this.snapshot = snapshot;
    this.tracked = new Set(snapshot.files);
    const rules = snapshot.files.filter((file) => path.posix.basename(file) === '.gitignore');
    this.isIgnored = matcherFor(new Map(rules.map((file) => [path.posix.dirname(file), snapshot.text(file) ?? ''])));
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
    const specifiers = [...new Set(this.importsIn(file, text).map(({ module }) => module))];
    const targets = specifiers
      .filter((specifier) => specifier.startsWith('.'))
      .map((specifier) => inside(path.posix.dirname(file), specifier))
      .filter((target) => !/^\.\.(\/|$)/.test(target));
    const resolved = targets.map((target) => this.resolve(target));
    const imports = {
      files: resolved.filter((found) => found !== undefined),
      packages: specifiers.flatMap((specifier) => /^(@[^/]+\/)?[^./][^/]*/.exec(specifier)?.[0] ?? []),
      usesBuilt: targets.some((target, index) => !resolved[index] && this.isGenerated(target)),
    };
    this.imports.set(file, imports);
    return imports;
  }

  private importsIn(file: string, text: string): readonly Import[] {
    if (/\.[cm]?[jt]sx?$/.test(file)) return this.snapshot.importsIn(file, text);
    const scripts = [...text.matchAll(COMPONENT_SCRIPT)].map(([, script]) => script).join('\n');
    return this.snapshot.importsIn(/\blang=["']ts/.test(text) ? 'script.ts' : 'script.js', scripts || text);
  }

  /** Other paths that are not tracked are optional, or are there for a test to fail on. */
  private isGenerated(target: string): boolean {
    const isPackage = this.tracked.has(inside(target, 'package.json'));
    const forms = [target, `${target}.js`, inside(target, 'index.js')];
    return isPackage || (target !== '' && !target.includes('node_modules') && forms.some(this.isIgnored));
  }

  /** The file, and all that it loads, directly or not. */
  reach(file: string): string[] {
    const reached = new Set([file]);
    for (const each of reached) for (const next of this.of(each).files) reached.add(next);
    return [...reached];
  }
}
