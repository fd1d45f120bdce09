import { escaped } from '../../common/text.ts';
import { languageOfFile } from '../../languages/index.ts';
import type { Codebase, Workspace } from '../codebase.ts';
import { type Source, sourceOf } from '../flow.ts';
import { imports } from '../modules.ts';
import { isBuiltIn } from '../spelling.ts';
import { counterpartsIn, mentionsOf, type Word } from './words.ts';

/** Two repositories, as the submission left them. */
export interface Pair {
  workspace: Workspace;
  ours: Codebase;
  theirs: Codebase;
}

const LINES_BACK = 40;
/** What a library calls the object that its caller gives it. */
const OPTIONS = /^(opts|options|config|settings|params|kwargs)$/;

export const isReading = ({ role }: Word): boolean => role === 'read' || role === 'call';

export const offers = (code: Codebase, { word }: Word): boolean =>
  counterpartsIn(code, { word, role: 'call' }).length > 0;

/** Where the value that a word is read from comes from, if not from its own repository. */
export function origin(workspace: Workspace, code: Codebase, word: Word): Source | undefined {
  const line = code.lineAt(word);
  const keyed = new RegExp(`([\\w$.]+)(?:\\[|\\.\\w+\\()["']${escaped(word.word)}`, 'i');
  return sourceOf(workspace, code, word.file, word.receiver ?? keyed.exec(line)?.[1] ?? line);
}

const has =
  (pattern: RegExp) =>
  (code: Codebase, file: string): boolean =>
    pattern.test(code.files.get(file) ?? '');

export const sendsRequests = has(
  /\bfetch\(|urlopen|\b(https?|requests|client|axios)\.(request|get|post|Get|Post|Do|NewRequest)\w*\(|HttpClient/,
);
export const runsPrograms = has(/child_process|\bsubprocess\b|exec\.Command|Command::new|ProcessBuilder/);
export const readsArguments = has(/\bargv\b|os\.Args|env::args|argparse|parseArgs|\bflag\.|String\[\] args/);

/** The text before the bracket that a key's literal stands in, or before the literal itself. */
function leadUpTo(code: Codebase, word: Word): string {
  const lines = code.lines(word.file).slice(Math.max(0, word.line - LINES_BACK), word.line);
  const last = lines.pop() ?? '';
  const text = [...lines, last.slice(0, Math.max(0, last.toLowerCase().indexOf(word.word.toLowerCase())))].join('\n');
  for (let index = text.length - 1, depth = 0; index >= 0; index--) {
    const char = text.charAt(index);
    if (')]}'.includes(char)) depth++;
    else if ('([{'.includes(char) && --depth < 0) {
      const before = text.slice(0, index).trimEnd();
      if (char === '(') return `${before}(`;
      if (!/[:,([]$/.test(before)) return before;
      depth = 0;
    }
  }
  return '';
}

/** The functions that are given the literal in which a key stands, on the spot or by way of a variable. */
function receivers(code: Codebase, word: Word): string[] {
  const lead = leadUpTo(code, word).slice(-200);
  const assignment = new RegExp(`([\\w$]+)(?:\\.|\\[["'])${escaped(word.word)}\\W*=`);
  const variable = assignment.exec(code.lineAt(word))?.[1] ?? /([\w$]+)\s*:?=$/.exec(lead)?.[1];
  if (!variable) return /([\w$.]+)\(?$/.exec(lead)?.slice(1) ?? [];
  const calls = new RegExp(`([\\w$.]+)\\([^()]*\\b${escaped(variable)}\\b`, 'g');
  const lines = code.lines(word.file).filter((line) => line.includes(variable));
  return lines.flatMap((line) => [...line.slice(0, 300).matchAll(calls)].map(([, callee = '']) => callee));
}

/** Whether a key that we write is handed to the sibling, or to a function of ours that has no use for it itself. */
function isArgument({ workspace, ours, theirs }: Pair, expected: Word, actual: Word): boolean {
  const unused = !mentionsOf(ours, expected).some((one) => isReading(one) && !OPTIONS.test(one.receiver ?? ''));
  return receivers(ours, actual).some((callee) => {
    const name = callee.split('.').at(-1) ?? '';
    if (isBuiltIn(name)) return false;
    const source = sourceOf(workspace, ours, actual.file, `${callee}(`);
    return source === theirs || (unused && !source && ours.definitionsOf(name).length > 0);
  });
}

/**
 * Whether `actual`, which stands where the reference has `expected`, is about the sibling at all. Repositories also
 * share words by chance, and a typo in one of those is no disagreement.
 */
export function reaches(pair: Pair, expected: Word, actual: Word, counterparts: readonly Word[]): boolean {
  const { workspace, ours, theirs } = pair;
  // Data agrees or disagrees only with code that uses it.
  if (![actual, ...counterparts].some(({ file }) => languageOfFile(file))) return false;
  const calling = imports(workspace, ours, theirs);
  if (isReading(actual)) {
    if (/^(this|self)$/.test(actual.receiver ?? '')) return calling && !offers(ours, expected);
    const given = OPTIONS.test(actual.receiver ?? '') && imports(workspace, theirs, ours);
    return given || origin(workspace, ours, actual) !== undefined || !offers(ours, expected);
  }
  if ((actual.role !== 'write' && actual.role !== 'define') || !offers(theirs, expected)) return true;
  if (calling) return isArgument(pair, expected, actual);
  if (counterparts.some((one) => one.role === 'text' || (isReading(one) && origin(workspace, theirs, one))))
    return true;
  // Each side has its own declaration of what goes over the wire.
  const declared = ours.definitionsOf(actual.word).some(({ kind, serialName }) => kind === 'field' && !serialName);
  return actual.role === 'define' && declared && !imports(workspace, theirs, ours);
}
