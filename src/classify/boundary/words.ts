import { STATUS_CODES } from 'node:http';
import type { Outline } from '../../syntax/facts.ts';
import { type Codebase, type Place, remember } from '../codebase.ts';

/** `text` is a string, a serialised name or a word of a configuration file: it may travel either way. */
export type Role = 'call' | 'read' | 'write' | 'define' | 'text' | 'route' | 'method' | 'expects' | 'replies';

/** One mention of something that two repositories might have to agree on. */
export interface Word extends Place {
  word: string;
  role: Role;
  line: number;
  receiver?: string;
}

type Mention = Omit<Word, 'repo' | 'file'>;

const TOKEN = /[A-Za-z_][\w]*(?:[.-]\w+)*/g;
const SQL =
  /\b(select\b.*\bfrom|insert\s+into|update\b.*\bset|(create|alter)\s+table|delete\s+from|where|order\s+by|returning)\b/is;
const HTTP_METHOD = /^(?:Method)?(GET|POST|PUT|PATCH|DELETE)$|^do_([A-Z]+)$|^Method(Get|Post|Put|Patch|Delete)$/;

/** Strings that mean something to the platform, and that two repositories share by chance. */
const PLATFORM = new Set(
  `utf8 utf-8 ascii hex string number object function boolean undefined error data end close use strict true false null
  name version http https localhost __main__`.split(/\s+/),
);

const STATUS_BY_NAME = new Map(
  Object.entries(STATUS_CODES).map(([code, name = '']) => [name.replace(/\W/g, '').toLowerCase(), code]),
);

/** Header names are the same in any case. */
const spelled = (word: string): string => (/^[A-Za-z]+(-\w+)+$/.test(word) ? word.toLowerCase() : word);

function tokens(text: string, line: number, dotted = true): Mention[] {
  const found = (text.match(TOKEN) ?? []).flatMap((token) => (dotted ? [token] : token.split('.')));
  return found.filter((word) => word.length > 1 && !PLATFORM.has(word)).map((word) => ({ word, role: 'text', line }));
}

function statuses(source: string, line: number): Mention[] {
  return [
    ...source.matchAll(
      /(?<![\w.])([2-5]\d\d)(?![\w.])|\b(?:http\.Status|HTTPStatus\.|StatusCode::|HttpStatus\.)(\w+)/g,
    ),
  ].flatMap((match): Mention[] => {
    const word = match[1] ?? STATUS_BY_NAME.get(match[2]?.replaceAll('_', '').toLowerCase() ?? '');
    if (!word || !STATUS_CODES[word]) return [];
    const compared =
      /([=!]==?|\bcase|\bin\s*[([{][\d, ]*)\s*$/.test(source.slice(0, match.index)) ||
      /^\s*(=>|:|[=!]=)/.test(source.slice(match.index + match[0].length));
    return [{ word, role: compared ? 'expects' : 'replies', line }];
  });
}

function inCode(
  { uses, fields, definitions, strings, routes, imports, comments }: Outline,
  lines: string[],
): Mention[] {
  const keyed = new Set([
    ...fields.map(({ name, line }) => `${line} ${name}`),
    ...imports.map(({ module, line }) => `${line} ${module}`),
  ]);
  const prose = new Set(
    comments.flatMap(({ line, endLine, text }) =>
      lines[line - 1]?.includes(text) && /^\s*[^\s/#"']/.test(lines[line - 1] ?? '')
        ? []
        : Array.from({ length: endLine - line + 1 }, (_, index) => line + index),
    ),
  );
  return [
    ...uses.flatMap(({ name, receiver, call, line }): Mention[] =>
      receiver ? [{ word: name, role: call ? 'call' : 'read', line, receiver }] : [],
    ),
    ...fields.map(({ name, access, line }): Mention => ({ word: name, role: access, line })),
    ...definitions.flatMap(({ name, kind, serialName, line }): Mention[] => [
      { word: name, role: 'define', line },
      ...(kind === 'field' && !/\bfunc\b/.test(lines[line - 1] ?? '') && serialName
        ? [{ word: serialName, role: 'text', line } as const]
        : []),
    ]),
    ...strings.flatMap(({ text, line }) => {
      if (keyed.has(`${line} ${text}`) || /^\w+:\\?"/.test(text)) return [];
      if (SQL.test(text)) return tokens(text, line, false);
      return text.trim().split(/\s+/).length <= 2 ? tokens(text, line) : [];
    }),
    ...routes.flatMap(({ path, method, line }): Mention[] => [
      { word: path, role: 'route', line },
      ...(method ? [{ word: method, role: 'method', line } as const] : []),
    ]),
    ...lines.flatMap((source, index) => (prose.has(index + 1) ? [] : statuses(source, index + 1))),
  ];
}

function normalised(mention: Mention): Mention {
  const method = HTTP_METHOD.exec(mention.word)?.slice(1).find(Boolean);
  return method
    ? { ...mention, word: method.toUpperCase(), role: 'method' }
    : { ...mention, word: spelled(mention.word) };
}

export function wordsIn(code: Codebase, file: string): Word[] {
  return remember(code, `words ${file}`, () => {
    const [outline, lines] = [code.outline(file), code.lines(file)];
    const mentions = outline
      ? inCode(outline, lines)
      : lines.flatMap((source, index) =>
          /^\s*(#|--|\/\/)/.test(source) ? [] : tokens(source.slice(0, 500), index + 1, !file.endsWith('.sql')),
        );
    return mentions.map((mention) => ({ ...normalised(mention), repo: code.repo, file }));
  });
}

const literalSegments = (route: string): string[] => route.split('/').filter((segment) => segment && segment !== '{}');

/** A prefix may be added where the routes are mounted, or be part of the client's base address. */
function sameRoute(a: string, b: string): boolean {
  return literalSegments(a).join('/') === literalSegments(b).join('/');
}

/** Every mention of a word in a repository. */
export function mentionsOf(code: Codebase, { word, role }: Pick<Word, 'word' | 'role'>): Word[] {
  return remember(code, `mentions ${role} ${word}`, () => {
    const spelledOut = ['method', 'expects', 'replies'].includes(role) || word.includes('-');
    const hint = role === 'route' ? (literalSegments(word).at(-1) ?? '') : word;
    const pattern = role === 'expects' || role === 'replies' ? `${word}|Status` : word.replace(/[^\w-]/g, '.');
    const files =
      spelledOut && role !== 'route'
        ? [...code.files].flatMap(([file, text]) => (new RegExp(pattern, 'i').test(text) ? [file] : []))
        : code.mentioning(hint);
    return files
      .flatMap((file) => wordsIn(code, file))
      .filter((one) => (role === 'route' ? one.role === role && sameRoute(one.word, word) : one.word === word));
  });
}

/** The roles in which the other side must have a word for the two to agree. */
const COUNTERPARTS: Record<Role, Role[]> = {
  call: ['define', 'write'],
  read: ['write', 'define', 'text'],
  write: ['read', 'call', 'text', 'define'],
  define: ['call', 'read', 'write', 'text'],
  text: ['text', 'read', 'write', 'define'],
  route: ['route'],
  method: ['method'],
  expects: ['replies'],
  replies: ['expects'],
};

export function counterpartsIn(code: Codebase | undefined, word: Pick<Word, 'word' | 'role'>): Word[] {
  return code ? mentionsOf(code, word).filter(({ role }) => COUNTERPARTS[word.role].includes(role)) : [];
}
