import { isCode } from '../../analysis/file-roles.ts';
import { mentions } from '../../common/text.ts';
import type { Codebase, Workspace } from '../codebase.ts';
import { imports } from '../modules.ts';
import { type Origin, originOf, rootsOf } from '../origins.ts';
import { isBuiltIn } from '../spelling.ts';
import { isReading, mentionsOf, offers, type Word } from './words.ts';

// Repositories also share words by chance. A word matters only where it passes from one to the other.

/** Two repositories, as the submission left them. */
export interface Pair {
  workspace: Workspace;
  ours: Codebase;
  theirs: Codebase;
}

/** What a library calls the object that its caller gives it. */
const OPTIONS = ['opts', 'options', 'config', 'settings', 'params', 'kwargs'];
const isOption = ({ receiver = '' }: Word): boolean => OPTIONS.includes(receiver);

/** Where the value that a word is read from comes from, if not from its own repository. */
export function originOfWord(workspace: Workspace, code: Codebase, word: Word): Origin | undefined {
  const line = code.lineAt(word).slice(0, 500);
  const before = line.slice(0, Math.max(0, line.toLowerCase().indexOf(word.word.toLowerCase())));
  const keyed = /([\w$.]+)(?:\[|\.\w+\()["']$/.exec(before)?.[1];
  return originOf(workspace, code, word.file, word.receiver ?? keyed ?? line);
}

/** Whether a key that we write is handed to the sibling, or to a function of ours that has no use for it itself. */
function isHandedOver({ workspace, ours, theirs }: Pair, expected: Word, { word, file }: Word): boolean {
  const { bindings, calls } = ours.moves(file);
  const holds = (text: string): boolean => mentions(text.toLowerCase(), word.toLowerCase());
  const holders = bindings.flatMap(({ from, to, own }) => (holds(own ? from : to) ? rootsOf(to) : []));
  const unused = !mentionsOf(ours, expected).some((one) => isReading(one) && !isOption(one));
  return calls.some(({ from, to }) => {
    const name = to.split(/\W/).at(-1) ?? '';
    if (isBuiltIn(name) || !(holds(from) || rootsOf(from).some((root) => holders.includes(root)))) return false;
    const origin = originOf(workspace, ours, file, `${to}(`);
    return origin === theirs || (unused && !origin && ours.definitionsOf(name).length > 0);
  });
}

/** Whether `actual`, which stands where the reference has `expected`, passes between the two. */
export function crosses(pair: Pair, expected: Word, actual: Word, counterparts: readonly Word[]): boolean {
  const { workspace, ours, theirs } = pair;
  const [calling, called] = [imports(workspace, ours, theirs), imports(workspace, theirs, ours)];
  // Data agrees or disagrees only with code that uses it.
  if (![actual, ...counterparts].some(({ file }) => isCode(file))) return false;
  // What we read crosses when it comes from outside, or when only the sibling could have supplied it.
  if (isReading(actual)) {
    if (actual.receiver === 'this' || actual.receiver === 'self') return calling && !offers(ours, expected);
    return (
      (called && isOption(actual)) || originOfWord(workspace, ours, actual) !== undefined || !offers(ours, expected)
    );
  }
  // What we write or define crosses when the sibling has none of its own, is handed ours, or takes its own from outside.
  if ((actual.role !== 'write' && actual.role !== 'define') || !offers(theirs, expected)) return true;
  if (calling) return isHandedOver(pair, expected, actual);
  const isOnWire = !called && ours.definitionsOf(actual.word).some((one) => one.kind === 'field' && !one.serialName);
  return (
    isOnWire ||
    counterparts.some((one) => one.role === 'text' || (isReading(one) && originOfWord(workspace, theirs, one)))
  );
}
