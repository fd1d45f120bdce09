import { hasRole } from '../../analysis/file-roles.ts';
import { remember } from '../../common/memory.ts';
import { escaped } from '../../common/text.ts';
import type { Outline } from '../../languages/shared/facts.ts';
import type { Codebase, Place } from '../codebase.ts';
import { type Mention, methodOf, numbersOf, wordsOfSetting, wordsOfString } from './literals.ts';

/** How a repository can mention a word: the kind of evidence, how to say it, and the roles that agree with it. */
export const ROLES = {
  call: { kind: 'name', verb: 'calls', meets: ['define', 'write'] },
  define: { kind: 'name', verb: 'offers', meets: ['call', 'read', 'write', 'text'] },
  read: { kind: 'field', verb: 'reads', meets: ['write', 'define', 'text'] },
  write: { kind: 'field', verb: 'writes', meets: ['read', 'call', 'text', 'define'] },
  // A string, a serialised name or a word of a configuration file, which may travel either way.
  text: { kind: 'value', verb: 'says', meets: ['text', 'read', 'write', 'define'] },
  route: { kind: 'route', verb: 'has the route', meets: ['route'] },
  method: { kind: 'route', verb: 'uses the method', meets: ['method'] },
  expects: { kind: 'status', verb: 'expects the status', meets: ['replies'] },
  replies: { kind: 'status', verb: 'replies with the status', meets: ['expects'] },
  code: { kind: 'status', verb: 'has the code', meets: ['code'] },
} as const;

export type Role = keyof typeof ROLES;

/** One mention of something that two repositories might have to agree on. */
export interface Word extends Place, Mention {
  line: number;
  receiver?: string;
}

export const isReading = ({ role }: Mention): boolean => role === 'read' || role === 'call';

type Found = Omit<Word, 'repo' | 'file'>;

/** Anything longer is data. */
const MOST_LINES = 5000;

const as = (role: Role, line: number, ...words: (string | undefined)[]): Found[] =>
  words.flatMap((word) => (word ? { word, role, line } : []));

const numbersIn = (lines: readonly string[]): Found[] =>
  lines.flatMap((source, index) => numbersOf(source).map((one) => ({ ...one, line: index + 1 })));

function inCode(outline: Outline, text: string): Found[] {
  const { uses, definitions, strings, routes, imports, comments } = outline;
  const pieces = comments.map(
    ({ start, end }, index) => text.slice(comments[index - 1]?.end, start) + text.slice(start, end).replace(/./g, ''),
  );
  const lines = (pieces.join('') + text.slice(comments.at(-1)?.end)).split('\n');
  // A key that is put together at run time is known only by the pieces of its string.
  const fields = outline.fields.filter(({ name }) => !name.includes('{}'));
  const taken = new Set([...fields.map((one) => one.line + one.name), ...imports.map((one) => one.line + one.module)]);
  return [
    ...uses.flatMap(({ name, receiver, call, line }): Found[] =>
      receiver ? [{ word: name, role: call ? 'call' : 'read', line, receiver }] : [],
    ),
    ...fields.flatMap(({ name, access, line }) => as(access, line, name)),
    ...definitions.flatMap(({ name, serialName, line }) => [
      ...as('define', line, name),
      ...as('text', line, serialName),
    ]),
    ...strings.flatMap(({ text, line }) =>
      taken.has(line + text) ? [] : as('text', line, ...wordsOfString(text, lines[line - 1] ?? '')),
    ),
    ...routes.flatMap(({ path, method, line }) => [...as('route', line, path), ...as('method', line, method)]),
    ...numbersIn(lines),
  ];
}

/** Configuration, schemas, and languages that we cannot parse. A manifest speaks to a build tool, not to a sibling. */
function inText(file: string, all: readonly string[]): Found[] {
  if (hasRole(file, 'manifest', 'runner-hook') || all.length > MOST_LINES) return [];
  const lines = all.map((source) => (/^\s*(#|--|\/\/)/.test(source) ? '' : source.slice(0, 500)));
  const words = lines.flatMap((source, index) => as('text', index + 1, ...wordsOfSetting(source)));
  return [...words, ...numbersIn(lines).filter(({ role }) => role === 'code')];
}

export function wordsIn(code: Codebase, file: string): Word[] {
  return remember(code, `words ${file}`, () => {
    const outline = code.outline(file);
    return (outline ? inCode(outline, code.files.get(file) ?? '') : inText(file, code.lines(file))).map((one) => {
      // Header names are the same in any case.
      const word = /^[A-Za-z]+(-\w+)+$/.test(one.word) ? one.word.toLowerCase() : one.word;
      return { ...one, word, ...methodOf(word), repo: code.repo, file };
    });
  });
}

/** One side may spell a route's parameter out, or append it. */
export const segmentsOf = (route: string): string[] => route.split('/').filter((part) => part && part !== '{}');

/** One side may put a name together from its end, such as `_FILE` or `orders.pause`, and the other spell it out. */
const suffixOf = (word: string): string | undefined => /_[A-Z]+$|(?<=\.)\w+\.\w+$/.exec(word)?.[0];

const isEndOf = (end: string, whole: string): boolean =>
  end.includes('.') ? whole.endsWith(`.${end}`) : suffixOf(whole) === end;

function isSame(a: Mention, b: Mention): boolean {
  if (a.role === 'route') return b.role === 'route' && segmentsOf(a.word).join() === segmentsOf(b.word).join();
  return a.word === b.word || (b.role !== 'define' && (isEndOf(a.word, b.word) || isEndOf(b.word, a.word)));
}

/** Every mention of a word in a repository, in any role. */
export function mentionsOf(code: Codebase | undefined, mention: Mention): Word[] {
  const { word, role } = mention;
  if (!code) return [];
  return remember(code, `mentions ${role} ${word}`, () => {
    const piece = escaped((role === 'route' ? segmentsOf(word).at(-1) : suffixOf(word)) ?? word);
    const hint = new RegExp(ROLES[role].kind === 'status' ? `${piece}|Status` : piece, 'i');
    const words = [...code.files].flatMap(([file, text]) => (hint.test(text) ? wordsIn(code, file) : []));
    return words.filter((one) => isSame(mention, one));
  });
}

/** The mentions that agree with this one. */
export function counterpartsIn(code: Codebase | undefined, mention: Mention): Word[] {
  return mentionsOf(code, mention).filter(({ role }) => ROLES[mention.role].meets.some((one) => one === role));
}

export const offers = (code: Codebase, { word }: Mention): boolean =>
  counterpartsIn(code, { word, role: 'call' }).length > 0;
