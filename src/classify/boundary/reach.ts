import type { Codebase, Workspace } from '../codebase.ts';
import { type Source, sourceOf } from '../flow.ts';
import { imports } from '../modules.ts';
import { isBuiltIn } from '../spelling.ts';
import { counterpartsIn, type Word } from './words.ts';

/** Two repositories, as the submission left them. */
export interface Pair {
  workspace: Workspace;
  ours: Codebase;
  theirs: Codebase;
}

const LINES_BACK = 40;

export const isReading = ({ role }: Word): boolean => role === 'read' || role === 'call';

export const offers = (code: Codebase, { word }: Word): boolean =>
  counterpartsIn(code, { word, role: 'call' }).length > 0;

/** Where the value that a word is read from comes from, if not from its own repository. */
export function origin(workspace: Workspace, code: Codebase, word: Word): Source | undefined {
  const line = code.lineAt(word);
  const keyed = new RegExp(`([\\w$.]+)(?:\\[|\\.\\w+\\()["']${word.word.replace(/\W/g, '.')}`, 'i');
  return sourceOf(workspace, code, word.file, word.receiver ?? keyed.exec(line)?.[1] ?? line);
}

export function sendsRequests(code: Codebase, file: string): boolean {
  return /\bfetch\(|urlopen|\b(https?|requests|client|axios)\.(request|get|post|Get|Post|Do|NewRequest)\w*\(|HttpClient/.test(
    code.files.get(file) ?? '',
  );
}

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

/** Whether a key that we write is part of an argument to the sibling, on the spot or by way of a variable. */
function isArgument({ workspace, ours, theirs }: Pair, word: Word): boolean {
  const isTheirs = (callee = ''): boolean =>
    !isBuiltIn(callee.split('.').at(-1) ?? '') && sourceOf(workspace, ours, word.file, `${callee}(`) === theirs;
  const lead = leadUpTo(ours, word).slice(-200);
  const assignedTo = new RegExp(`([\\w$]+)(?:\\.|\\[["'])${word.word.replace(/\W/g, '.')}\\W*=`).exec(
    ours.lineAt(word),
  )?.[1];
  const variable = assignedTo ?? /([\w$]+)\s*:?=$/.exec(lead)?.[1];
  if (!variable) return isTheirs(/([\w$.]+)\(?$/.exec(lead)?.[1]);
  const calls = new RegExp(`([\\w$.]+)\\([^()]*\\b${variable.replaceAll('$', '\\$')}\\b`, 'g');
  return ours
    .lines(word.file)
    .some(
      (line) =>
        line.includes(variable) && [...line.slice(0, 300).matchAll(calls)].some(([, callee]) => isTheirs(callee)),
    );
}

/**
 * Whether `actual`, which stands where the reference has `expected`, is about the sibling at all. Repositories also
 * share words by chance, and a typo in one of those is no disagreement.
 */
export function reaches(pair: Pair, expected: Word, actual: Word, counterparts: readonly Word[]): boolean {
  const { workspace, ours, theirs } = pair;
  const calling = imports(workspace, ours, theirs);
  if (isReading(actual)) {
    if (/^(this|self)$/.test(actual.receiver ?? '')) return calling && !offers(ours, expected);
    return origin(workspace, ours, actual) !== undefined || !offers(ours, expected);
  }
  if ((actual.role !== 'write' && actual.role !== 'define') || !offers(theirs, expected)) return true;
  if (calling) return isArgument(pair, actual);
  if (counterparts.some((one) => one.role === 'text' || (isReading(one) && origin(workspace, theirs, one))))
    return true;
  // Each side has its own declaration of what goes over the wire.
  const declared = ours.definitionsOf(actual.word).some(({ kind, serialName }) => kind === 'field' && !serialName);
  return actual.role === 'define' && declared && !imports(workspace, theirs, ours);
}
