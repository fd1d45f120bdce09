/** Keeps the start and the end, where a log's cause and its result usually are. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  return `${text.slice(0, half)}\n… ${text.length - 2 * half} characters left out …\n${text.slice(text.length - half)}`;
}

/** The largest length to which texts can be cut so that together they fit in `budget`. Short ones stay whole. */
export function fairLimit(lengths: readonly number[], budget: number): number {
  let left = budget;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return Number.POSITIVE_INFINITY;
}

export function lastLines(text: string, count: number): string {
  return text.trimEnd().split('\n').slice(-count).join('\n').slice(-4000);
}

/** For use inside a regular expression. */
export const escaped = (text: string): string => text.replace(/[^\w\s]/g, '\\$&');

export function mentions(text: string, word: string): boolean {
  return text.includes(word) && new RegExp(`(?<![\\w$])${escaped(word)}(?![\\w$])`).test(text);
}

export function oneLine(text: string, longest = 80): string {
  const line = text
    .slice(0, longest * 8)
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > longest ? `${line.slice(0, longest - 1)}…` : line;
}

/** The first few of a list that may be long. */
export function firstFew(names: readonly string[], shown = 3): string {
  const more = names.length - shown;
  return `${names.slice(0, shown).join(', ')}${more > 0 ? `, and ${more} more` : ''}`;
}
