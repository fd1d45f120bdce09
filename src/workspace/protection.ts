import picomatch from 'picomatch';
import { isRunnerHook, isTestPath } from '../analysis/file-roles.ts';
import type { Changes } from '../git/changes.ts';
import type { TreeEntry } from '../git/objects.ts';
import { standsInForRunner } from './runner-stand-ins.ts';

/** Installed packages and their records, which can register a plug-in or stand in for a sibling. */
const INSTALLED = /(^|\/)(node_modules|__pycache__|site-packages|[^/]+\.(dist|egg)-info)(\/|$)/;

export interface ProtectionRules {
  repo: string;
  /** The manifest's `protect`, relative to the workspace. */
  patterns: readonly string[];
  hiddenTests: readonly string[];
  /** Where suites start Python's test runners, relative to the repository. */
  pythonRoots: readonly string[];
  existing: { has(file: string): boolean };
  /** What the reference changes is never protected. */
  reference: ReadonlySet<string>;
}

export interface Separated {
  counted: Changes;
  setAside: string[];
}

/** Splits a submission's changes into those that count and the paths that are set aside. */
export function separateProtected(changes: Changes, rules: ProtectionRules): Separated {
  const hidden = new Set(rules.hiddenTests);
  // A folder's name protects what is in it.
  const globs = rules.patterns.map((glob) => glob.replace(/^\.?\/|\/$/g, '')).flatMap((glob) => [glob, `${glob}/**`]);
  const isListed = picomatch(globs.filter(Boolean), { dot: true });
  const isProtected = (file: string): boolean =>
    hidden.has(file) ||
    isTestPath(file) ||
    isRunnerHook(file) ||
    INSTALLED.test(file) ||
    (standsInForRunner(file, rules.pythonRoots) && !rules.existing.has(file)) ||
    isListed(`${rules.repo}/${file}`);

  const setAside = new Set([...changes.keys()].filter((file) => !rules.reference.has(file) && isProtected(file)));
  // A file or link must not take the place of a folder that holds something protected, nor the other way round.
  const staying = new Set([...hidden, ...[...setAside].filter((file) => changes.get(file) === null)]);
  const folders = new Set([...staying].flatMap(ancestors));
  const counted = new Map<string, TreeEntry | null>();
  for (const [file, entry] of changes) {
    const displaces = entry !== null && (folders.has(file) || ancestors(file).some((dir) => staying.has(dir)));
    if (displaces && !rules.reference.has(file)) setAside.add(file);
    if (!setAside.has(file)) counted.set(file, entry);
  }
  return { counted, setAside: [...setAside].sort() };
}

function ancestors(file: string): string[] {
  return [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index));
}
