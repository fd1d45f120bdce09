import path from 'node:path/posix';
import { groupBy, maxBy } from '../../../common/collections.ts';
import { remember } from '../../../common/memory.ts';
import type { RepoChange, Snapshot } from '../../shared/ecosystem.ts';
import { dirOf } from '../../shared/loose.ts';
import { captured } from '../../shared/protection.ts';
import { CODE, isTest, THIRD_PARTY } from '../files.ts';

/** The share of its lines that a copy has from the library. It may be some releases older, or a little altered. */
const ALIKE = 0.6;
/** A shorter line is in any C file. */
const SHORTEST_LINE = 12;
/** One that more of the library's files have is a licence or an include. */
const MOST_HOLDERS = 4;
const GENERATOR = /amalgam|single[-_]?(file|header|include)/i;

/** A folder of the library, and the binding's folder that holds copies of its files. */
export interface Folder {
  from: string;
  to: string;
  copied: string[];
  /** The library's other source files there. */
  leftOut: string[];
}

/** What a repository has committed of a library. */
export interface Copies {
  folders: Folder[];
  /** Its files that are each many of the library's in one. */
  amalgamated: string[];
  /** The library's scripts and make goals that may write those. */
  generators: string[];
}

export function filesOf({ folders, amalgamated }: Copies): string[] {
  const files = folders.flatMap(({ to, copied }) => copied.map((name) => path.join(to, name)));
  return [...new Set(files), ...amalgamated];
}

function linesOf(text: string | undefined): Set<string> {
  const lines = (text ?? '').split('\n').map((line) => line.replace(/\s+/g, ''));
  return new Set(lines.filter((line) => line.length >= SHORTEST_LINE));
}

function shareOf(lines: ReadonlySet<string>, isFound: (line: string) => boolean): number {
  return [...lines].filter(isFound).length / (lines.size || 1);
}

function eitherEnd({ base, head }: RepoChange): string[] {
  return [...new Set([...base.files, ...head.files])];
}

/** The library's source at both ends of the change, by its lines. */
class Originals {
  readonly lines = new Map<string, Set<string>>();
  private readonly holders = new Map<string, string[]>();
  private readonly byName: Map<string, string[]>;
  private readonly library: RepoChange;

  constructor(library: RepoChange) {
    this.library = library;
    const files = eitherEnd(library).filter((file) => CODE.test(file));
    this.byName = groupBy(files, (file) => path.basename(file));
    for (const file of files) {
      const lines = linesOf([...new Set([library.base.text(file), library.head.text(file)])].join('\n'));
      this.lines.set(file, lines);
      for (const line of isTest(file) ? [] : lines) this.holders.set(line, [...(this.holders.get(line) ?? []), file]);
    }
  }

  /** The file of the same name that is most like it, if that is like it enough. */
  originalOf(file: string, text: string): string | undefined {
    const lines = linesOf(text);
    const likeness = (original: string): number => {
      const theirs = this.lines.get(original) ?? new Set();
      if (this.isExactly(original, text)) return 2;
      return Math.min(
        shareOf(lines, (line) => theirs.has(line)),
        2 * shareOf(theirs, (line) => lines.has(line)),
      );
    };
    const isAtSamePlace = (original: string): number => Number(file.endsWith(`/${original}`)) / 100;
    const best = maxBy(this.byName.get(path.basename(file)) ?? [], (each) => likeness(each) + isAtSamePlace(each));
    return best !== undefined && likeness(best) >= ALIKE ? best : undefined;
  }

  /** Where the library's change moves the file to another folder: its path at the other end. */
  otherPlaceOf(original: string): string | undefined {
    const lacking = [this.library.base, this.library.head].find(({ files }) => !files.includes(original));
    if (!lacking) return undefined;
    const holding = lacking === this.library.base ? this.library.head : this.library.base;
    const lines = this.lines.get(original) ?? new Set();
    const isAlike = (file: string): boolean =>
      shareOf(lines, (line) => this.lines.get(file)?.has(line) ?? false) >= ALIKE;
    return this.byName.get(path.basename(original))?.find((file) => !holding.files.includes(file) && isAlike(file));
  }

  /** Whether it is made of two or more of the library's files. A copy that the library itself commits is not one. */
  areJoinedIn(text: string): boolean {
    const telling = new Set([...linesOf(text)].filter((line) => (this.holders.get(line)?.length ?? 0) <= MOST_HOLDERS));
    const counts = new Map<string, number>();
    for (const file of [...telling].flatMap((line) => this.holders.get(line) ?? [])) {
      counts.set(file, (counts.get(file) ?? 0) + 1);
    }
    const isMember = ([file, count]: [string, number]): boolean => {
      const own = [...(this.lines.get(file) ?? [])].filter(
        (line) => (this.holders.get(line)?.length ?? 0) <= MOST_HOLDERS,
      );
      return count >= ALIKE * own.length && count < 0.95 * telling.size && !this.isExactly(file, text);
    };
    const members = new Set([...counts].filter(isMember).map(([file]) => file));
    const isFound = (line: string): boolean => this.holders.get(line)?.some((file) => members.has(file)) ?? false;
    return members.size > 1 && shareOf(telling, isFound) >= ALIKE;
  }

  private isExactly(file: string, text: string): boolean {
    return this.library.base.text(file) === text || this.library.head.text(file) === text;
  }
}

function generatorsOf({ files, text }: Snapshot): string[] {
  const isScript = (file: string): boolean =>
    /\.(sh|py)$/.test(file) && !isTest(file) && !/test/.test(path.basename(file));
  const scripts = files.filter((file) => isScript(file) && GENERATOR.test(path.basename(file)));
  const goals = captured(text('Makefile') ?? '', /^([\w-]+) *:(?!=)/gm).filter((goal) => GENERATOR.test(goal));
  return [...scripts.filter((file) => !THIRD_PARTY.test(file)), ...goals.filter((goal) => !/check|test/.test(goal))];
}

/** Undefined where it has none. It says nothing of which of the two is the original. */
export function copiesOf(dependant: RepoChange, library: RepoChange): Copies | undefined {
  const code = eitherEnd(dependant).filter((file) => CODE.test(file));
  if (code.length === 0) return undefined;
  const originals = remember(library.head, 'c originals', () => new Originals(library));
  const generators = generatorsOf(library.head);
  const sources = new Map<string, string>();
  const amalgamated: string[] = [];
  for (const file of code) {
    const text = dependant.head.text(file) ?? dependant.base.text(file) ?? '';
    const original = originals.originalOf(file, text);
    if ((generators.length > 0 || !original) && originals.areJoinedIn(text)) amalgamated.push(file);
    else if (original) sources.set(file, original);
  }
  // Two projects often hold the same third one, or the same test framework.
  const isTheirs = (original: string): boolean => !THIRD_PARTY.test(original) && !isTest(original);
  if (amalgamated.length === 0 && ![...sources.values()].some(isTheirs)) return undefined;
  for (const [file, original] of sources) if (isTest(original) && !file.endsWith(`/${original}`)) sources.delete(file);
  for (const [file, original] of restOfTrees(dependant, library, sources)) sources.set(file, original);
  const folders = foldersOf([...sources, ...movedOriginals(sources, originals)], library);
  return { folders, amalgamated, generators: amalgamated.length > 0 ? generators : [] };
}

/** A copy that stays where it is while the library moves its original has two, and a cell has either. */
function movedOriginals(sources: ReadonlyMap<string, string>, originals: Originals): [string, string][] {
  const taken = new Set(sources.values());
  return [...sources].flatMap(([file, original]): [string, string][] => {
    const other = originals.otherPlaceOf(original);
    return other === undefined || taken.has(other) ? [] : [[file, other]];
  });
}

/** Where a folder is a copy of the whole repository, its build files and the rest are the library's too. */
function restOfTrees(
  dependant: RepoChange,
  library: RepoChange,
  sources: ReadonlyMap<string, string>,
): [string, string][] {
  const theirs = new Set(eitherEnd(library));
  const roots = [...sources].flatMap(([file, original]) =>
    file.endsWith(`/${original}`) ? file.slice(0, -original.length) : [],
  );
  return [...new Set(roots)].flatMap((root) => {
    const inside = eitherEnd(dependant).flatMap((file) => (file.startsWith(root) ? file.slice(root.length) : []));
    const shared = inside.filter((file) => theirs.has(file));
    const isAlike = (file: string): boolean => {
      const own = linesOf(dependant.head.text(root + file) ?? dependant.base.text(root + file));
      const lines = linesOf(`${library.base.text(file)}\n${library.head.text(file)}`);
      return shareOf(own, (line) => lines.has(line)) >= ALIKE;
    };
    return shared.length >= ALIKE * inside.length
      ? shared.filter(isAlike).map((file): [string, string] => [root + file, file])
      : [];
  });
}

function foldersOf(sources: readonly [string, string][], library: RepoChange): Folder[] {
  const pairs = groupBy(sources, ([file, original]) => `${dirOf(original)}\0${dirOf(file)}`);
  return [...pairs].map(([key, files]) => {
    const [from = '', to = ''] = key.split('\0');
    const copied = files.map(([file]) => path.basename(file));
    const beside = eitherEnd(library).filter((file) => CODE.test(file) && dirOf(file) === from);
    return {
      from,
      to,
      copied,
      leftOut: beside.map((file) => path.basename(file)).filter((name) => !copied.includes(name)),
    };
  });
}
