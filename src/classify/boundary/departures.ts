import type { Codebase } from '../codebase.ts';
import { ALIKE, closest, likeness } from '../spelling.ts';
import { mentionsOf, type Word, wordsIn } from './words.ts';

/** The reference says `expected`. The submission says `actual` in its place, or nothing. */
export interface Departure {
  expected: Word;
  actual?: Word;
  /** The two lines are the same but for this word. */
  inPlace: boolean;
}

export interface Change {
  departures: Departure[];
  /** Words that the reference does not have at all, and that took no word's place on its line. */
  novel: Word[];
}

const MOST_WORDS = 400;

const shapeOf = (line: string): string => line.replace(/\s+|[;,]\s*$/g, '').replaceAll('"', "'");

/** The words of one version that the other has less often, on lines that the other lacks. */
function surplus(code: Codebase, other: Codebase): Word[] {
  const files = code.differences(other);
  const balance = new Map<string, number>();
  const count = (version: Codebase, step: number): void => {
    for (const { role, word } of files.flatMap((file) => wordsIn(version, file)))
      balance.set(`${role} ${word}`, (balance.get(`${role} ${word}`) ?? 0) + step);
  };
  count(code, 1);
  count(other, -1);
  const words = files.flatMap((file) => {
    const theirs = new Set(wordsIn(other, file).map((one) => `${one.word} ${shapeOf(other.lineAt(one))}`));
    return wordsIn(code, file).filter(
      (one) =>
        (balance.get(`${one.role} ${one.word}`) ?? 0) > 0 && !theirs.has(`${one.word} ${shapeOf(code.lineAt(one))}`),
    );
  });
  return words.slice(0, MOST_WORDS);
}

/** A line without one word. A route or a status need not be spelled as we name it. */
function blanked(line: string, { word, role }: Word): string {
  const shape = shapeOf(line).toLowerCase();
  if (role === 'route') return shape.replace(/(['`]).*\1|\/\^.*\$\//, '');
  if (role === 'expects' || role === 'replies') return shape.replace(word, '').replace(/status(\.|code::)?\w+/g, '');
  return shape.replaceAll(word.toLowerCase(), '\0');
}

function sameButFor(expected: Word, before: string, actual: Word, after: string): boolean {
  // `{ id }` is short for `{ id: id }`, so `{ key: id }` differs from it in one word too.
  const restored = [actual.word, `${actual.word}:${expected.word}`].map((ours) =>
    shapeOf(after).replace(ours, () => expected.word),
  );
  return blanked(before, expected) === blanked(after, actual) || restored.includes(shapeOf(before));
}

/** Where the submission's words are not the reference's, each with what most likely took its place. */
export function departures(submitted: Codebase, reference: Codebase): Change {
  const gained = surplus(submitted, reference);
  const lost = surplus(reference, submitted);
  const exact = lost.map((expected) =>
    gained.find(
      (one) =>
        one.role === expected.role &&
        one.file === expected.file &&
        sameButFor(expected, reference.lineAt(expected), one, submitted.lineAt(one)),
    ),
  );
  const novel = gained.filter(
    (one) => !exact.includes(one) && mentionsOf(reference, one).every(({ role }) => role !== one.role),
  );
  const found = lost.flatMap((expected, index): Departure[] => {
    if (exact[index]) return [{ expected, actual: exact[index], inPlace: true }];
    const candidates = novel.filter(({ role }) => role === expected.role);
    const actual = closest(expected.word, candidates, ({ word }) => word);
    const gone = mentionsOf(submitted, expected).every(({ role }) => role !== expected.role);
    if (actual && likeness(actual.word, expected.word) >= ALIKE) return [{ expected, actual, inPlace: false }];
    // Code that is written quite differently gives no hint of which word stands for which.
    return gone
      ? [...candidates.map((one) => ({ expected, actual: one, inPlace: false })), { expected, inPlace: false }]
      : [];
  });
  return { departures: found, novel };
}
