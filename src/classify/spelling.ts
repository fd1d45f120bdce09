import { allLanguages } from '../languages/index.ts';

const plain = (word: string): string => word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

function pairsOf(word: string): Set<string> {
  const padded = ` ${word} `;
  return new Set([...padded].slice(1).map((letter, index) => padded[index] + letter));
}

/** From 0 to 1. Case and separators do not count, and neither do two letters that changed places. */
export function likeness(a: string, b: string): number {
  const [left, right] = [plain(a), plain(b)];
  if (left === right) return 1;
  if ([...left].sort().join('') === [...right].sort().join('')) return 0.9;
  const [ours, theirs] = [pairsOf(left), pairsOf(right)];
  return (2 * [...ours].filter((pair) => theirs.has(pair)).length) / (ours.size + theirs.size);
}

/** Alike enough for one to have been meant as the other. */
export const ALIKE = 0.5;

export function closest<T>(word: string, candidates: readonly T[], nameOf: (candidate: T) => string): T | undefined {
  return candidates.toSorted((a, b) => likeness(word, nameOf(b)) - likeness(word, nameOf(a)))[0];
}

/** One letter added, dropped or changed, two that changed places, or other case and separators. */
export function isOneKeyOff(typed: string, meant: string): boolean {
  let [a, b] = [plain(typed), plain(meant)];
  if (typed === meant || Math.max(a.length, b.length) < 3) return false;
  // Among short words, most are one changed letter from another.
  const long = a.length > 3;
  while (a && a[0] === b[0]) [a, b] = [a.slice(1), b.slice(1)];
  const swapped = `${a.charAt(1)}${a.charAt(0)}${a.slice(2)}`;
  return a.slice(1) === b || a === b.slice(1) || swapped === b || (long && a.slice(1) === b.slice(1));
}

/** A member of some language's own strings, lists and maps, which no repository has to offer. */
export const isBuiltIn = (name: string): boolean =>
  allLanguages().some(({ diagnostics }) => diagnostics?.builtIns?.everyday.includes(name));
