import path from 'node:path';
import type { Change, RepoChange } from '../../shared/ecosystem.ts';
import { listsEveryFile } from '../../shared/listed.ts';
import type { ImportGraph } from './imports.ts';
import type { TestFile } from './test-files.ts';
import { CODE } from './units.ts';

/** A change to a project's main file reaches every test, so only the closest of those are taken. */
const MAX_RELATED = 5;
const GENERIC = /^(_*(tests?|specs?|fixtures?|snapshots?)_*|lib|src|index|data|packages)$/;

interface Context {
  repo: RepoChange;
  change: Change;
  graph: ImportGraph;
  /** The names of the packages that the change is in. */
  changedPackages: ReadonlySet<string>;
}

/** The changed test files, those that use a changed fixture or helper, and those that exercise the changed source. */
export function relatedTests(tests: readonly TestFile[], context: Context): TestFile[] {
  const { repo, graph } = context;
  const files = tests.map(({ file }) => file);
  const source = repo.solution.filter((file) => CODE.test(file));
  const reach = new Map(files.map((file) => [file, new Set(graph.reach(file))]));
  const closeness = closenessOf(files, context);
  const closest = (found: readonly string[]): string[] =>
    found.toSorted((a, b) => (closeness.get(b) ?? 0) - (closeness.get(a) ?? 0)).slice(0, MAX_RELATED);
  const usersOf = (support: string): string[] => {
    const importers = files.filter((file) => reach.get(file)?.has(support));
    return importers.length > 0 ? importers : mentioning(support, files, repo);
  };
  const certain = repo.tests.flatMap((file) => (reach.has(file) ? [file] : closest(usersOf(file))));
  if (certain.length > 0 && (repo.isClient || listsEveryFile(repo)))
    return tests.filter(({ file }) => certain.includes(file));
  const stems = new Set(source.map(stemOf));
  const chosen = new Set([
    ...certain,
    ...closest(files.filter((file) => stems.has(stemOf(file)) && !repo.tests.includes(file))),
  ]);
  const exercises = (file: string): boolean =>
    [...(reach.get(file) ?? [])].some((each) => {
      const { packages, usesBuilt } = graph.of(each);
      const isChanged = repo.solution.includes(each) || (usesBuilt && source.length > 0);
      return isChanged || packages.some((name) => context.changedPackages.has(name));
    });
  const others = files.filter((file) => !chosen.has(file));
  const exercising = others.filter(exercises);
  // Tests that start a program, or load files by computed names, import nothing that we can follow.
  const isBlind = chosen.size + exercising.length === 0 && source.length > 0;
  for (const file of closest(isBlind ? others : exercising)) chosen.add(file);
  return tests.filter(({ file }) => chosen.has(file));
}

function stemOf(file: string): string {
  const stem = path.posix.basename(file).replace(/^test[-_]|([-_](test|spec))?\..*$/g, '');
  return stem === 'index' ? `${path.posix.basename(path.posix.dirname(file))}/` : stem.toLowerCase();
}

/** The tests that name a fixture or snapshot, or else the innermost of its folders that any of them names. */
function mentioning(support: string, files: readonly string[], { head }: RepoChange): string[] {
  if (/\.(d|test-d|tst)\.[cm]?tsx?$/.test(support)) return [];
  if (/snap/.test(support)) {
    const owners = files.filter((file) => stemOf(file) === stemOf(support));
    if (owners.length > 0) return owners;
  }
  const segments = support.replace(/\.[^/]*$/, '').split('/');
  const telling = segments.filter((segment) => segment.length > 2 && !GENERIC.test(segment)).reverse();
  for (const segment of [...telling, ...segments.filter((each) => /fixture|data/.test(each))]) {
    const found = files.filter((file) => head.text(file)?.includes(segment));
    if (found.length > 0) return found;
  }
  return [];
}

/** By the words of the changed lines, in every repository, that a test has and few others do. */
function closenessOf(files: readonly string[], { repo, change }: Context): Map<string, number> {
  const changed = new Set(change.repos.flatMap(changedWords));
  const shared = files.map((file) =>
    [...new Set(wordsOf(repo.head.text(file) ?? ''))].filter((word) => changed.has(word)),
  );
  const counts = new Map<string, number>();
  for (const word of shared.flat()) counts.set(word, (counts.get(word) ?? 0) + 1);
  const weigh = (words: readonly string[] = []): number =>
    words.reduce((sum, word) => sum + 1 / (counts.get(word) ?? 1), 0);
  // A long file has most words by chance, and takes long to run.
  const sizeOf = (file: string): number => Math.sqrt(1000 + (repo.head.text(file)?.length ?? 0));
  return new Map(files.map((file, index) => [file, weigh(shared[index]) / sizeOf(file)]));
}

function changedWords({ base, head, solution }: RepoChange): string[] {
  return solution
    .filter((file) => CODE.test(file))
    .flatMap((file) => {
      const before = new Set(base.text(file)?.split('\n'));
      const after = new Set(head.text(file)?.split('\n'));
      const lines = [...before, ...after].filter((line) => before.has(line) !== after.has(line));
      return lines.filter((line) => !/^\s*(\/\/|\/?\*)/.test(line)).flatMap(wordsOf);
    });
}

function wordsOf(text: string): string[] {
  return text.match(/[A-Za-z_$][\w$]{3,}/g) ?? [];
}
