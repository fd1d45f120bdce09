import { STATUS_CODES } from 'node:http';
import type { Role } from './words.ts';

export interface Mention {
  word: string;
  role: Role;
  /** As the source has it, where that is not the word itself. */
  written?: string;
}

/** Strings that mean something to the platform, and that two repositories share by chance. */
const PLATFORM =
  'utf8 utf-8 ascii string number object function boolean undefined use strict true false null http https localhost __main__'.split(
    ' ',
  );
const STREAM_EVENT = /\.(?:on|once|off)\(\s*["'](error|data|end|close)["']/;
const SQL =
  /\b(select\b.*\bfrom|insert\s+into|update\b.*\bset|(create|alter)\s+table|delete\s+from|where|order\s+by|returning)\b/is;

const tokensOf = (text: string): string[] =>
  (text.match(/[A-Za-z_]\w*(?:[.-]\w+)*/g) ?? []).filter((word) => word.length > 1 && !PLATFORM.includes(word));

/** `order.created` may be one name, or a table and its column. */
export function wordsOfSetting(line: string): string[] {
  const flags = line.match(/(?<![\w-])--[a-z][\w-]*/g) ?? [];
  return [...new Set([...tokensOf(line), ...tokensOf(line.replaceAll('.', ' ')), ...flags])];
}

/** What of a string another program might have to match. `source` is its line. */
export function wordsOfString(text: string, source: string): string[] {
  if (SQL.test(text)) return tokensOf(text.replaceAll('.', ' '));
  const pieces = text.split(/\s|\{[\w:?]*\}|%[sdvq]|\\[nrt]/).filter(Boolean);
  // A sentence is for people, and a field's tag is read as its serial name.
  if (pieces.length > 2 || /^\w+:\\?"/.test(text) || STREAM_EVENT.exec(source)?.[1] === text) return [];
  // The punctuation of a flag or of a key such as `sessions:v2:` is part of it.
  return [...pieces.filter((piece) => /^--?[a-z]|^(?!https?:)\w+:[\w:]*$/i.test(piece)), ...pieces.flatMap(tokensOf)];
}

/** The HTTP method that a word such as `POST`, `do_POST` or `MethodPost` names. */
export function methodOf(written: string): Mention | undefined {
  const word = /^(?:do_|Method)?(GET|POST|PUT|PATCH|DELETE|(?<=d)(?:Get|Post|Put|Patch|Delete))$/.exec(written)?.[1];
  return word ? { word: word.toUpperCase(), role: 'method', written } : undefined;
}

const STATUS_BY_NAME = new Map(
  Object.entries(STATUS_CODES).map(([code, name = '']) => [name.replace(/\W/g, '').toLowerCase(), code]),
);
const NUMBER = /(?<![\w.])(\d{1,5})(?![\w.])|Status(?:Code)?(?:\.|::)?([A-Z]\w+)/g;
const NAMES_A_CODE = /exit|status|code|version|(?<!im|ex|re|sup)port/i;

/** HTTP statuses, and numbers that their line calls a code, such as an exit status or a port. */
export function numbersOf(source: string): Mention[] {
  return [...source.slice(0, 500).matchAll(NUMBER)].flatMap(
    ({ 0: written, 1: digits, 2: name = '', index }): Mention[] => {
      const word = digits ?? STATUS_BY_NAME.get(name.replaceAll('_', '').toLowerCase()) ?? '';
      if (!STATUS_CODES[word] || Number(word) < 200)
        return Number(word) > 1 && NAMES_A_CODE.test(source) ? [{ word, role: 'code' }] : [];
      const around = `${source.slice(0, index)}\0${source.slice(index + written.length)}`;
      const compared = /([=!]==?|\bcase|\bin\s*[([{][\d, ]*)\s*[\w.]*\0|\0\s*(=>|:|[=!]=)/.test(around);
      return [{ word, role: compared ? 'expects' : 'replies', written }];
    },
  );
}
