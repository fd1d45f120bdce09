import { diffArrays } from 'diff';
import { readTree } from '../../../analysis/parse.ts';
import type { Source } from '../../../analysis/source.ts';
import { PLACEHOLDER, STRING } from '../../../analysis/wording.ts';
import { firstIndex } from '../../../common/collections.ts';
import { blocksOf, LONGEST_DIFF, type Span } from '../../blocks.ts';

/** A word, a number or a mark of punctuation in a changed file. */
export interface Token extends Span {
  text: string;
  source: Source;
  line: number;
  /** The change wrote it. The rest of a line that it edited is not new. */
  isNew: boolean;
  place: 'code' | 'text' | 'shorthand';
}

/** An escape that stands for white space or a class is no token, and one before a mark is that mark. */
const TOKEN = /\\[a-zA-Z][+*?]?|(0x[\da-f]+|\d+(?:\.\d+)?(?![\p{L}_\d])|[\p{L}\p{N}_]+|[^\s\\])/giu;

export const isWord = ({ text }: { text: string }): boolean => /^[\p{L}_]/u.test(text);
export const isNumber = ({ text }: { text: string }): boolean => /^\d/.test(text) && Number.isFinite(Number(text));

export function split(text: string): (Span & { text: string })[] {
  return [...text.matchAll(TOKEN)].flatMap(({ index, 1: found }) =>
    found ? { text: found, start: index, end: index + found.length } : [],
  );
}

function isInside(spans: readonly Span[], at: number): boolean {
  const span = spans[firstIndex(spans, ({ end }) => end > at)];
  return span !== undefined && span.start <= at;
}

function markNew(source: Source, tokens: readonly Token[]): void {
  const from = (at: number): number => firstIndex(tokens, ({ start }) => start >= at);
  for (const { start, end, removed } of blocksOf(source)) {
    const written = tokens.slice(from(start), from(end));
    const [old, now] = [split(removed), written].map((list) => list.map(({ text }) => text));
    const parts = diffArrays(old ?? [], now ?? [], { maxEditLength: LONGEST_DIFF });
    let at = 0;
    for (const { added, removed, count } of parts ?? [{ added: true, removed: false, count: written.length }]) {
      if (removed) continue;
      for (const token of written.slice(at, at + count)) token.isNew = added;
      at += count;
    }
  }
}

/** Comments are left out. A test file of no known language is all text, since it may be a fixture or a snapshot. */
export async function tokensOf(source: Source, side: 'reference' | 'tests'): Promise<Token[]> {
  const isData = side === 'tests' && !source.outline;
  const code = isData ? source.text : source.lines.join('\n');
  const spans = await readTree(source.file, source.text, (_, __, marked) =>
    (['text', 'shorthand'] as const).map((mark) =>
      marked(mark).map(({ startIndex, endIndex }): Span => ({ start: startIndex, end: endIndex })),
    ),
  );
  const quoted = (): Span[] =>
    [...code.matchAll(STRING)].map(({ index, 0: { length } }) => ({ start: index + 1, end: index + length - 1 }));
  const [texts = isData ? [{ start: 0, end: code.length }] : quoted(), shorthands = []] = spans ?? [];
  const breaks = [...code.matchAll(/\n/g)].map(({ index }) => index);
  const tokens = split(code).map((token): Token => {
    const place = isInside(texts, token.start) ? 'text' : isInside(shorthands, token.start) ? 'shorthand' : 'code';
    return { ...token, source, place, isNew: false, line: firstIndex(breaks, (at) => at > token.start) + 1 };
  });
  markNew(source, tokens);
  return tokens;
}

/** Between two strings that only wrap one text. */
const WRAP = /^\s*["'`]\s*[+\\]?\s*[a-z]?["'`]\s*$/;

/** The stretches of fixed text in a file's strings: what lies between their quotes and their placeholders. */
export function stretchesOf(tokens: readonly Token[]): Token[][] {
  const text = tokens[0]?.source.text ?? '';
  const holes = [...text.matchAll(PLACEHOLDER)].map(({ index, 0: { length } }) => ({
    start: index,
    end: index + length,
  }));
  const stretches: Token[][] = [];
  let isBroken = true;
  for (const token of tokens) {
    if (token.place !== 'text' || isInside(holes, token.start)) {
      isBroken = true;
      continue;
    }
    const last = stretches.at(-1)?.at(-1);
    if (last && (!isBroken || WRAP.test(text.slice(last.end, token.start)))) stretches.at(-1)?.push(token);
    else stretches.push([token]);
    isBroken = false;
  }
  return stretches;
}
