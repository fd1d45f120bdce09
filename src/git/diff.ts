import { parsePatch, type StructuredPatchHunk } from 'diff';
import { type Section, splitSections } from './diff-sections.ts';

/** One file's part of a diff. */
export interface FileDiff extends Section {
  /** Where the file ends up, or where it was if it is deleted. Without `a/`, `b/` or whatever stands for them. */
  path: string;
  /** Differs from `path` for a rename or a copy. */
  oldPath: string;
  /** What the header has before `path`. Empty under `--no-prefix`. */
  prefix: string;
  change: 'added' | 'deleted' | 'modified';
  /** It says that a binary file differs, and does not say how. */
  isStub: boolean;
}

const NO_FILE = '/dev/null';
/** What git puts before a path, by default and under `diff.mnemonicPrefix`. */
const GIT_PREFIX = /^[abciow12]\//;

/** The files of a diff from git or `diff -u`, whatever prefixes it has. Text that is no diff has none. Never throws. */
export function readDiff(patch: Buffer | string): FileDiff[] {
  const files = splitSections(Buffer.from(patch).toString('latin1')).map(readSection);
  // A new or deleted file has one name, so only the other files show which part of it is prefix.
  const known = files.filter(({ change }) => change === 'modified').flatMap(({ prefixes }) => prefixes);
  const longestFirst = [...new Set(known)].sort((a, b) => b.length - a.length);
  return files.map(({ prefixes, ...file }) => {
    const name = file.prefix + file.path;
    const isSettled = file.change === 'modified' || (prefixes.length > 0 && !file.prefix);
    const prefix = isSettled ? undefined : longestFirst.find((each) => name.startsWith(each));
    if (prefix === undefined || (prefixes.length > 0 && prefix.length < file.prefix.length)) return file;
    return { ...file, prefix, path: name.slice(prefix.length), oldPath: name.slice(prefix.length) };
  });
}

/** The paths that a diff writes or deletes. */
export function pathsIn(patch: Buffer | string): string[] {
  return [...new Set(readDiff(patch).map(({ path }) => path))];
}

/** Throws where a hunk does not have the lines that it announces. */
export function hunksOf({ hunkLines }: FileDiff): StructuredPatchHunk[] {
  return parsePatch(utf8(hunkLines.join(''))).flatMap(({ hunks }) => hunks);
}

/** How many lines a diff adds or removes. */
export function changedLineCount(patch: Buffer | string): number {
  return readDiff(patch).flatMap(({ hunkLines }) => hunkLines.filter((line) => /^[-+]/.test(line))).length;
}

/** These files as one diff, under git's usual prefixes. Only the lines that name a file are written anew. */
export function writeDiff(files: readonly FileDiff[]): Buffer {
  const texts = files.flatMap(({ header, body, path, oldPath }) => {
    const named = (line: string): string => {
      if (line.startsWith('diff --git ')) return `diff --git ${quoted(`a/${oldPath}`)} ${quoted(`b/${path}`)}\n`;
      const move = /^(?:rename|copy) (from|to) /.exec(line);
      if (move) return `${move[0]}${quoted(move[1] === 'from' ? oldPath : path)}\n`;
      if (!/^(---|\+\+\+) (?!\/dev\/null\s)/.test(line)) return line;
      const name = line.startsWith('-') ? `a/${oldPath}` : `b/${path}`;
      // `diff -N` marks a missing file by its date.
      const date = /\t.+/.exec(line)?.[0] ?? (name.includes(' ') ? '\t' : '');
      return `${line.slice(0, 4)}${quoted(name)}${date}\n`;
    };
    return [...header.map(named), ...body];
  });
  return Buffer.from(texts.join(''), 'latin1');
}

/** `prefixes` is empty where the header names the file only once. */
function readSection(section: Section): FileDiff & { prefixes: string[] } {
  const { header } = section;
  const has = (start: string): boolean => header.some((line) => line.startsWith(start));
  const sides = namesIn(header.filter((line) => /^(---|\+\+\+) /.test(line)));
  const isMissing = (side: 0 | 1): boolean =>
    sides?.[side] === NO_FILE || header.some((line) => line[0] === '-+'[side] && /\t19(70-01-01|69-12-31) /.test(line));
  const [isNew, isGone] = [has('new file mode') || isMissing(0), has('deleted file mode') || isMissing(1)];
  const facts = {
    ...section,
    change: isNew ? 'added' : isGone ? 'deleted' : 'modified',
    isStub: has('Binary files '),
  } as const;

  const pair = has('diff --git ') ? utf8(header[0] ?? '').slice('diff --git '.length, -1) : undefined;
  const move = namesIn(['diff --git \n', ...header.filter((line) => /^(rename|copy) (from|to) /.test(line))]);
  if (move) {
    const [oldPath = '', path = ''] = move.map((name) => name.slice(2));
    // These lines never have a prefix, so they lack the folder that `--dst-prefix=b/folder/` puts before every path.
    const name = gitNames(pair ?? '', (_, to) => to.endsWith(path))?.[1] ?? path;
    const lead = name.slice(0, -path.length);
    const prefix = lead.slice(0, lead.indexOf('/') + 1);
    const folder = lead.slice(prefix.length);
    return { ...facts, oldPath: folder + oldPath, path: folder + path, prefix, prefixes: [] };
  }
  const both = sides?.includes(NO_FILE) ? undefined : sides;
  const names = both ?? gitNames(pair ?? '', (from, to) => sharedEnd(from, to) !== '');
  if (!names) {
    const name = sides?.find((side) => side !== NO_FILE) ?? '';
    const path = name.replace(GIT_PREFIX, '');
    return { ...facts, path, oldPath: path, prefix: name.slice(0, name.length - path.length), prefixes: [] };
  }
  const [from, to] = names;
  // `diff -u file.orig file` has two names for one file.
  const path = sharedEnd(from, to) || (to.startsWith(from) ? from : to).replace(GIT_PREFIX, '');
  const prefixes = names.map((name) => (name.endsWith(path) ? name.slice(0, name.length - path.length) : ''));
  return { ...facts, path, oldPath: path, prefix: prefixes[isGone ? 0 : 1] ?? '', prefixes };
}

function namesIn(header: readonly string[]): [string, string] | undefined {
  try {
    const [{ oldFileName, newFileName } = {}] = parsePatch(utf8(header.join('')));
    return oldFileName && newFileName ? [oldFileName, newFileName] : undefined;
  } catch {
    return undefined;
  }
}

/** The two names of a `diff --git` line. The library finds them only under `a/` and `b/`, or in quotes. */
function gitNames(pair: string, fit: (from: string, to: string) => boolean): [string, string] | undefined {
  if (pair.includes('"')) return namesIn([Buffer.from(`diff --git ${pair}\n`).toString('latin1')]);
  const fromMiddle = (index: number): number => Math.abs(index - pair.length / 2);
  return [...pair.slice(0, 8192).matchAll(/ /g)]
    .sort((a, b) => fromMiddle(a.index) - fromMiddle(b.index))
    .map(({ index }): [string, string] => [pair.slice(0, index), pair.slice(index + 1)])
    .find((names) => fit(...names));
}

/** The folders and the name in which two paths end alike. */
function sharedEnd(a: string, b: string): string {
  const [left, right] = [a.split('/').reverse(), b.split('/').reverse()];
  const differ = left.findIndex((name, index) => name !== right[index]);
  return (differ < 0 ? left : left.slice(0, differ)).reverse().join('/');
}

function utf8(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

/** As git writes a name that is not plain ASCII. */
function quoted(name: string): string {
  const escaped = Buffer.from(name)
    .toString('latin1')
    .replace(/["\\]/g, '\\$&')
    .replace(/[^ -~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return escaped === name ? name : `"${escaped}"`;
}
