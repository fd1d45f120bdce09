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
/** Alike enough for one to be a slip of the hand. */
const MISSPELT = 0.7;

export function closest<T>(word: string, candidates: readonly T[], nameOf: (candidate: T) => string): T | undefined {
  return candidates.toSorted((a, b) => likeness(word, nameOf(b)) - likeness(word, nameOf(a)))[0];
}

const JAVASCRIPT = [
  Object,
  Array,
  String,
  Number,
  Map,
  Set,
  Promise,
  Date,
  RegExp,
  Function,
  Error,
  Buffer,
  URL,
  URLSearchParams,
]
  .flatMap((type) => [type, type.prototype])
  .concat([Math, JSON] as never[])
  .flatMap((holder) => Object.getOwnPropertyNames(holder));

const OTHERS =
  `append extend insert remove pop items update setdefault strip lstrip rstrip lower upper startswith endswith
  splitlines partition rpartition encode decode format isdigit copy count index read write close loads dumps discard
  len iter unwrap clone to_string collect is_empty contains equals isEmpty put stream on once emit end`.split(/\s+/);

const BUILT_IN = new Set([...JAVASCRIPT, ...OTHERS]);

/** A member of the languages' own strings, lists and maps, which no repository has to offer. */
export const isBuiltIn = (name: string): boolean => BUILT_IN.has(name);

const PLATFORM_FIELDS = new Set(
  'ok status statusCode statusText headers body url method code cause errno env argv socket'.split(' '),
);

/** A field of the platform's requests, replies and errors. */
export const isPlatformField = (name: string): boolean => PLATFORM_FIELDS.has(name);

export function misspellsBuiltIn(name: string): boolean {
  return (
    !isBuiltIn(name) &&
    [...BUILT_IN].some((known) => Math.abs(known.length - name.length) < 2 && likeness(name, known) >= MISSPELT)
  );
}
