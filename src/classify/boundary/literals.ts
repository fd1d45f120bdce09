import { STATUS_CODES } from 'node:http';

const TOKEN = /[A-Za-z_]\w*(?:[.-]\w+)*/g;
const HOLE = /\{[\w:?]*\}|%[sdvq]|\\[nrt]/g;
const SQL =
  /\b(select\b.*\bfrom|insert\s+into|update\b.*\bset|(create|alter)\s+table|delete\s+from|where|order\s+by|returning)\b/is;

/** Strings that mean something to the platform, and that two repositories share by chance. */
const PLATFORM = new Set(
  'utf8 utf-8 ascii string number object function boolean undefined use strict true false null http https localhost __main__'.split(
    ' ',
  ),
);
const STREAM_EVENT = /\.(?:on|once|off)\(\s*["'](error|data|end|close)["']/;

/** `dotted` keeps `order.created` whole, which in SQL would be a table and its column. */
export function tokensOf(text: string, dotted = true): string[] {
  const found = (text.match(TOKEN) ?? []).flatMap((token) => (dotted ? [token] : token.split('.')));
  return found.filter((word) => word.length > 1 && !PLATFORM.has(word));
}

/** What of a string another program might have to match. `source` is its line. */
export function wordsOfString(text: string, source: string): string[] {
  if (SQL.test(text)) return tokensOf(text, false);
  const fixed = text.replace(HOLE, ' ').trim();
  // A sentence is for people, and a Go tag is read as its field's serial name.
  if (fixed.split(/\s+/).length > 2 || /^\w+:\\?"/.test(text) || STREAM_EVENT.exec(source)?.[1] === text) return [];
  // The punctuation of a flag or of a key such as `sessions:v2:` is part of it.
  const whole = fixed.split(/\s+/).filter((piece) => /^--?[a-z]|^\w+:[\w:]*$/i.test(piece) && !/^https?:/.test(piece));
  return [...whole, ...tokensOf(fixed)];
}

const STATUS_BY_NAME = new Map(
  Object.entries(STATUS_CODES).map(([code, name = '']) => [name.replace(/\W/g, '').toLowerCase(), code]),
);
const NUMBER = /(?<![\w.])(\d{1,5})(?![\w.])|\b(?:http\.Status|HTTPStatus\.|StatusCode::|HttpStatus\.)(\w+)/g;
const NAMES_A_CODE = /exit|status|code|version|(?<!im|ex|re|sup)port/i;

interface Code {
  word: string;
  role: 'expects' | 'replies' | 'code';
}

/** HTTP statuses, and numbers that their line calls a code, such as an exit status or a port. */
export function numbersOf(source: string): Code[] {
  return [...source.slice(0, 500).matchAll(NUMBER)].flatMap((match): Code[] => {
    const word = match[1] ?? STATUS_BY_NAME.get(match[2]?.replaceAll('_', '').toLowerCase() ?? '') ?? '';
    if (!STATUS_CODES[word] || Number(word) < 200)
      return Number(word) > 1 && NAMES_A_CODE.test(source) ? [{ word, role: 'code' }] : [];
    const [before, after] = [source.slice(0, match.index), source.slice(match.index + match[0].length)];
    const compared = /([=!]==?|\bcase|\bin\s*[([{][\d, ]*)\s*$/.test(before) || /^\s*(=>|:|[=!]=)/.test(after);
    return [{ word, role: compared ? 'expects' : 'replies' }];
  });
}
