const LEAST_WORDS = 4;
const LEAST_CHARACTERS = 20;

const LINE_MARKS = /^[ \t]*(?:(?:>|#{1,6}|[-*+]|\d+[.)])[ \t]+)+/gm;
/** Only in pairs and at the edges of words, so that `max_age` and `a * b` stay as they are. */
const EMPHASIS = /(?<![\w*])(\*{1,3}|_{1,3})(?=[^\s*_])(.{1,500}?)(?<=[^\s*_])\1(?![\w*])/g;
const LINK = /\[([^[\]]{1,500})\]\([^()\s]{1,500}\)/g;

const collapsed = (text: string): string => text.replace(/\s+/g, ' ').trim();

function withoutInlineMarks(text: string): string {
  // What is inside backticks is code, where `__init__` is not `init`.
  const guarded = text.replace(/`[^`]+`/g, (code) => code.replaceAll('_', '\uE000').replaceAll('*', '\uE001'));
  const plain = guarded.replace(LINK, '$1').replace(EMPHASIS, '$2').replaceAll('`', '');
  return collapsed(plain.replaceAll('\uE000', '_').replaceAll('\uE001', '*'));
}

/** A quotation may keep or drop each kind of mark, and may begin or end between a pair of them. */
function formsOf(text: string): string[] {
  const lines = [text, text.replace(LINE_MARKS, '')].map(collapsed);
  return [...lines, ...lines.map(withoutInlineMarks)];
}

/** Neither end may lie inside a word, or "5 seconds" would be found in "15 seconds". */
function holds(text: string, part: string): boolean {
  const splitsWord = (at: number): boolean => at > 0 && /^(\w\w|\d\.\d)/.test(text.slice(at - 1, at + 2));
  const splitsNumber = (at: number): boolean => at > 1 && /^\d\.\d/.test(text.slice(at - 2, at + 1));
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) {
    if (![at, at + part.length].some((end) => splitsWord(end) || splitsNumber(end))) return true;
  }
  return false;
}

function isSubstantial(quote: string): boolean {
  const words = [...new Intl.Segmenter('en', { granularity: 'word' }).segment(quote)].filter((part) => part.isWordLike);
  return quote.length >= LEAST_CHARACTERS && words.length >= LEAST_WORDS;
}

/** What is wrong with a quotation, if anything. Only whitespace and Markdown marks may differ from the source. */
export function faultOfQuotation(quote: string, source: string): string | undefined {
  const [parts, texts] = [formsOf(quote).filter(Boolean), formsOf(source)];
  if (parts.some((part) => texts.includes(part))) return undefined;
  if (!formsOf(quote).every(isSubstantial))
    return `is too short: quote at least ${LEAST_WORDS} words and ${LEAST_CHARACTERS} characters`;
  return parts.some((part) => texts.some((text) => holds(text, part))) ? undefined : 'is not there, word for word';
}
