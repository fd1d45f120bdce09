import { remember } from '../../common/memory.ts';
import type { Outline } from '../../languages/shared/facts.ts';
import type { Codebase, Place } from '../codebase.ts';
import { numbersOf, tokensOf, wordsOfString } from './literals.ts';

/** `text` is a string, a serialised name or a word of a configuration file: it may travel either way. */
export type Role = 'call' | 'read' | 'write' | 'define' | 'text' | 'route' | 'method' | 'expects' | 'replies' | 'code';

/** One mention of something that two repositories might have to agree on. */
export interface Word extends Place {
  word: string;
  role: Role;
  line: number;
  receiver?: string;
}

type Mention = Omit<Word, 'repo' | 'file'>;

const HTTP_METHOD = /^(?:Method)?(GET|POST|PUT|PATCH|DELETE)$|^do_([A-Z]+)$|^Method(Get|Post|Put|Patch|Delete)$/;

/** Files that speak to a build tool, not to a sibling. */
const TOOLING =
  /(^|\/)(package\.json|tsconfig.*|pyproject\.toml|setup\.cfg|Cargo\.toml|go\.mod|pom\.xml|Makefile|AUTHORS|\.(?!env)[^/]*)$/;
/** Anything longer is data. */
const MOST_LINES = 5000;

/** Header names are the same in any case. */
const spelled = (word: string): string => (/^[A-Za-z]+(-\w+)+$/.test(word) ? word.toLowerCase() : word);

function withoutComments(text: string, { comments }: Outline): string {
  const pieces = comments.map(
    ({ start, end }, index) =>
      text.slice(comments[index - 1]?.end, start) + text.slice(start, end).replace(/[^\n]/g, ''),
  );
  return pieces.join('') + text.slice(comments.at(-1)?.end);
}

const as = (role: Role, word: string | undefined, line: number): Mention[] => (word ? [{ word, role, line }] : []);

function inCode(outline: Outline, text: string): Mention[] {
  const { uses, definitions, strings, routes, imports } = outline;
  const lines = withoutComments(text, outline).split('\n');
  // A key that is put together at run time is known only by the pieces of its string.
  const fields = outline.fields.filter(({ name }) => !name.includes('{}'));
  const taken = new Set([
    ...fields.map(({ name, line }) => `${line} ${name}`),
    ...imports.map(({ module, line }) => `${line} ${module}`),
  ]);
  const free = strings.filter((one) => !taken.has(`${one.line} ${one.text}`));
  return [
    ...uses.flatMap(({ name, receiver, call, line }): Mention[] =>
      receiver ? [{ word: name, role: call ? 'call' : 'read', line, receiver }] : [],
    ),
    ...fields.flatMap(({ name, access, line }) => as(access, name, line)),
    ...definitions.flatMap(({ name, serialName, line }) => [
      ...as('define', name, line),
      ...as('text', serialName, line),
    ]),
    ...free.flatMap((one) =>
      wordsOfString(one.text, lines[one.line - 1] ?? '').flatMap((word) => as('text', word, one.line)),
    ),
    ...routes.flatMap(({ path, method, line }) => [...as('route', path, line), ...as('method', method, line)]),
    ...lines.flatMap((source, index) => numbersOf(source).flatMap(({ role, word }) => as(role, word, index + 1))),
  ];
}

/** Configuration, schemas, and languages that we cannot parse. */
function inText(file: string, lines: readonly string[]): Mention[] {
  if (TOOLING.test(file) || lines.length > MOST_LINES) return [];
  return lines.flatMap((source, index) => {
    if (/^\s*(#|--|\/\/)/.test(source)) return [];
    const words = [
      ...tokensOf(source.slice(0, 500), !file.endsWith('.sql')),
      ...(source.match(/(?<![\w-])--[a-z][\w-]*/g) ?? []),
    ];
    const codes = numbersOf(source).flatMap(({ role, word }) => (role === 'code' ? as(role, word, index + 1) : []));
    return [...words.flatMap((word) => as('text', word, index + 1)), ...codes];
  });
}

function normalised(mention: Mention): Mention {
  const method = HTTP_METHOD.exec(mention.word)?.slice(1).find(Boolean);
  return method
    ? { ...mention, word: method.toUpperCase(), role: 'method' }
    : { ...mention, word: spelled(mention.word) };
}

export function wordsIn(code: Codebase, file: string): Word[] {
  return remember(code, `words ${file}`, () => {
    const outline = code.outline(file);
    const mentions = outline ? inCode(outline, code.files.get(file) ?? '') : inText(file, code.lines(file));
    return mentions.map((mention) => ({ ...normalised(mention), repo: code.repo, file }));
  });
}

const literalSegments = (route: string): string[] => route.split('/').filter((segment) => segment && segment !== '{}');

/** One side may spell a parameter out, or append it. */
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
  code: ['code'],
};

export function counterpartsIn(code: Codebase | undefined, word: Pick<Word, 'word' | 'role'>): Word[] {
  return code ? mentionsOf(code, word).filter(({ role }) => COUNTERPARTS[word.role].includes(role)) : [];
}

/** Where one side puts a variable's name together from a suffix such as `_FILE`, and the other spells it out. In lower case that is a private name. */
export function affixedIn(code: Codebase, { word }: Word): Word[] {
  const suffix = /_[A-Z]+$/.exec(word)?.[0];
  if (!suffix) return [];
  const words = code.mentioning(suffix).flatMap((file) => wordsIn(code, file));
  return words.filter(
    (one) => one.role !== 'define' && (word === suffix ? one.word.endsWith(suffix) : one.word === suffix),
  );
}
