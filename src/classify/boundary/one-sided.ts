import { escaped, mentions } from '../../common/text.ts';
import type { Versions } from '../codebase.ts';
import { imports } from '../modules.ts';
import { isBuiltIn, isPlatformField } from '../spelling.ts';
import type { Departure } from './departures.ts';
import { type Mismatch, mismatchOf } from './mismatch.ts';
import { isReading, offers, origin, type Pair, readsArguments, runsPrograms, sendsRequests } from './reach.ts';
import { counterpartsIn, mentionsOf, type Word, wordsIn } from './words.ts';

function reliesOn({ workspace, ours, theirs }: Pair, user: Word, lost: Word, complaints: string): boolean {
  if (user.role === 'route') return sendsRequests(theirs, user.file) && /\b40[45]\b/.test(complaints);
  const foreign = origin(workspace, theirs, user) !== undefined;
  if (imports(workspace, theirs, ours)) return foreign || !offers(theirs, user);
  if (imports(workspace, ours, theirs) || !foreign) return false;
  return mentions(complaints, user.word) || (sendsRequests(theirs, user.file) && !sendsRequests(ours, lost.file));
}

/** What a provider left out and its user relies on. What a user leaves out is merely unfinished. */
export function omitted(
  pair: Pair,
  { expected, actual }: Departure,
  versions: Versions,
  complaints: string,
): Mismatch[] {
  const { ours, theirs } = pair;
  if (actual || !['write', 'define', 'route'].includes(expected.role)) return [];
  if (mentionsOf(ours, expected).some((one) => !isReading(one))) return [];
  if (counterpartsIn(versions.reference.get(theirs.repo), expected).length === 0) return [];
  const user = counterpartsIn(theirs, expected).find(
    (one) =>
      (one.role === 'route' || (isReading(one) && !isBuiltIn(one.word))) && reliesOn(pair, one, expected, complaints),
  );
  return user ? [mismatchOf(user, ours.repo)] : [];
}

/** A key that nobody else knows: read from a sibling's value, or wrapped around what the two do agree on. */
export function invented(pair: Pair, word: Word): Mismatch[] {
  const { workspace, ours, theirs } = pair;
  if ((word.role !== 'read' && word.role !== 'write') || isBuiltIn(word.word) || isPlatformField(word.word)) return [];
  const known = [...workspace.values()].flatMap((code) => counterpartsIn(code, word));
  if (known.some(({ role }) => word.role === 'read' || role === 'read' || role === 'call')) return [];
  const inside = new RegExp(`${escaped(word.word)}["'\\]]*(?:\\??\\.|\\[["']|:\\s*\\{\\s*["']?)(\\w+)`);
  const text = `${ours.lineAt(word)} ${ours.lineAt({ ...word, line: word.line + 1 })}`;
  const wrapped = counterpartsIn(theirs, { word: inside.exec(text)?.[1] ?? '\0', role: word.role });
  if (word.role === 'write') {
    const reader = wrapped.find((one) => isReading(one) && origin(workspace, theirs, one));
    return reader ? [mismatchOf(word, reader)] : [];
  }
  const source = origin(workspace, ours, word);
  return source === theirs || (source === 'wire' && wrapped.length > 0) ? [mismatchOf(word, theirs.repo)] : [];
}

/** A variant of a command or flag that both know, given to a program that knows only the plain one. */
export function unknownCommand({ ours, theirs }: Pair, word: Word): Mismatch[] {
  if (word.role !== 'text' || !runsPrograms(ours, word.file) || counterpartsIn(theirs, word).length > 0) return [];
  const related = wordsIn(ours, word.file).filter(
    (one) =>
      one.role === 'text' &&
      one.word !== word.word &&
      (mentions(word.word, one.word) || [one, word].every((flag) => flag.word.startsWith('--'))),
  );
  const offered = related
    .flatMap((one) => counterpartsIn(theirs, one))
    .find((one) => one.role === 'text' && readsArguments(theirs, one.file));
  return offered ? [mismatchOf(word, theirs.repo)] : [];
}
