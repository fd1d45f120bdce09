import type { Codebase } from '../codebase.ts';
import { ALIKE, closest, likeness } from '../spelling.ts';
import type { Mention } from './literals.ts';
import { mentionsOf, type Word, wordsIn } from './words.ts';

/** The reference says `expected`. The submission says `actual` in its place, or nothing. */
export interface Departure {
  expected: Word;
  actual?: Word;
  /** Why one is taken to stand for the other: the rest of the line is the same, they are spelt alike, or one came as the other went. */
  because?: 'line' | 'spelling' | 'gone';
}

export interface Change {
  departures: Departure[];
  /** Words that the reference does not have at all, and that took no word's place on its line. */
  novel: Word[];
}

const MOST_WORDS = 400;

const termsOf = (text: string): string[] => text.toLowerCase().match(/[\w$]+/g) ?? [];

const nearest = ({ word }: Word, others: Word[]): Word | undefined => closest(word, others, (one) => one.word);

export const lacks = (code: Codebase | undefined, word: Mention): boolean =>
  mentionsOf(code, word).every(({ role }) => role !== word.role);

/** The words of one version that the other has less often, on lines that the other lacks. */
function surplus(code: Codebase, other: Codebase): Word[] {
  const files = code.differences(other);
  const [ours = [], theirs = []] = [code, other].map((version) => files.flatMap((file) => wordsIn(version, file)));
  const balance = new Map<string, number>();
  const keyOf = ({ role, word }: Word): string => `${role} ${word}`;
  for (const one of ours) balance.set(keyOf(one), (balance.get(keyOf(one)) ?? 0) + 1);
  for (const one of theirs) balance.set(keyOf(one), (balance.get(keyOf(one)) ?? 0) - 1);
  const siteOf = (version: Codebase, one: Word): string => `${one.file} ${one.word} ${termsOf(version.lineAt(one))}`;
  const kept = new Set(theirs.map((one) => siteOf(other, one)));
  return ours.filter((one) => (balance.get(keyOf(one)) ?? 0) > 0 && !kept.has(siteOf(code, one))).slice(0, MOST_WORDS);
}

/** Where the submission's words are not the reference's, each with what most likely took its place. */
export function departures(submitted: Codebase, reference: Codebase): Change {
  const [gained, lost] = [surplus(submitted, reference), surplus(reference, submitted)];
  const isInPlace = (expected: Word, actual: Word): boolean => {
    if (actual.role !== expected.role || actual.file !== expected.file) return false;
    const both = [expected, actual].flatMap(({ word, written = word }) => termsOf(written));
    const rest = (line: string): string =>
      termsOf(line)
        .filter((term) => !both.includes(term))
        .join();
    return rest(reference.lineAt(expected)) === rest(submitted.lineAt(actual));
  };
  const inPlace = lost.map((expected) =>
    nearest(
      expected,
      gained.filter((actual) => isInPlace(expected, actual)),
    ),
  );
  const novel = gained.filter((one) => !inPlace.includes(one) && lacks(reference, one));
  const found = lost.flatMap((expected, index): Departure[] => {
    if (inPlace[index]) return [{ expected, actual: inPlace[index], because: 'line' }];
    const candidates = novel.filter(({ role }) => role === expected.role);
    const actual = nearest(expected, candidates);
    if (actual && likeness(actual.word, expected.word) >= ALIKE) return [{ expected, actual, because: 'spelling' }];
    if (!lacks(submitted, expected)) return [];
    return [...candidates.map((one): Departure => ({ expected, actual: one, because: 'gone' })), { expected }];
  });
  return { departures: found, novel };
}
