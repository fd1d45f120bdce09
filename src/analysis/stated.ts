import { STATUS_CODES } from 'node:http';
import { escaped, mentions } from '../common/text.ts';
import { looksLikeCode, patternOf, phrase, quotedIn, withoutSpace, wordsOf } from './wording.ts';

// Whether a task states something exactly enough for a solver to write it.

const NAMING = `(?:propert(?:y|ies)|attributes?|fields?|keys?|options?|parameters?|arguments?|keywords?|methods?|functions?|class(?:es)?|types?|members?|getters?|flags?|settings?|variables?|constants?|columns?|headers?|events?|exports?|named|called)`;
/** Further names of a list, as in "the fields rows, count and total". */
const LIST = String.raw`(?:\w+(?:,? and |,? or |, )){0,8}`;

/** A name that is also a word of prose is stated only where it is set off as a name, or is called one. */
export function statesName(task: string, name: string): boolean {
  if (!mentions(task, name)) return false;
  if (looksLikeCode(name) || /^_|\d|^[A-Z]{2}/.test(name)) return true;
  const examples = [...quotedIn(task), ...(task.match(/^(?: {4}|\t).*/gm) ?? [])];
  // A quoted sentence is prose like any other.
  const isCode = (text: string): boolean => !/^(?:[\p{L}',]+\s+){2,}[\p{L}']+[.!?]?$/u.test(text.trim());
  const word = escaped(name);
  const forms = [
    String.raw`(?:\w\.|\s\.|::|--|\*|[{,] ?(?=\w+ ?[:}])|\()${word}\b(?! \w)`,
    String.raw`(?:\w\.|\s\.|::|--)${word}\b`,
    String.raw`\b${word}(?:\(| ?=)`,
    String.raw`\b${NAMING}:? ${LIST}${word}\b`,
    String.raw`\b(?=${word}\b)${LIST}\w+ ${NAMING}\b`,
    ...(/^[A-Z]/.test(name) ? [String.raw`[a-z,] ${word}\b`] : []),
  ];
  const prose = task.replace(/\s+/g, ' ');
  return examples.some((text) => isCode(text) && mentions(text, name)) || new RegExp(forms.join('|')).test(prose);
}

const TASK_PLACEHOLDER = /<[^<>]*>|\$?\{[^{}]*\}|\b[A-Z][A-Z_]*\b|…|\.{3}|%[sd]/;

/** Whether the task gives the message with placeholders, such as `<name> must be positive`. */
export function hasTemplateOf(task: string, message: string): boolean {
  return quotedIn(task).some((quoted) => {
    const parts = quoted.split(TASK_PLACEHOLDER).map((part) => phrase(part).trim());
    if (parts.length < 2 || parts.length > 6 || wordsOf(parts.join(' ')).length < 2) return false;
    return new RegExp(`^ ${parts.map((part) => part && `${part} `).join('(?:\\S+ ){0,2}')}$`, 'u').test(
      phrase(message),
    );
  });
}

/** A message is stated by its words. In anything shorter but a key of JSON, the punctuation counts too. */
export function statesText(task: string, text: string): boolean {
  const key = /^[",{}[\] ]*"(\w+)" ?:[ "{[]*$/.exec(text)?.[1];
  if (key) return statesName(task, key);
  const words = wordsOf(text);
  if (words.length >= 2 && hasTemplateOf(task, text)) return true;
  if (words.length >= 3 || /^[\p{L}\p{N}_ ]+[.!?]?$/u.test(text)) return patternOf(words).test(task);
  const bare = (each: string): string => withoutSpace(each).replace(/[`\\]/g, '').replaceAll("'", '"').toLowerCase();
  return bare(task).includes(bare(text));
}

const MARKS: Record<string, string> = {
  ':': 'colon',
  ';': 'semicolon',
  ',': 'comma',
  '.': 'dot|period|full stop',
  '/': 'slash|path',
  '-': 'hyphen|dash',
  '|': 'pipe|bar',
  '=': 'equals',
  '&': 'ampersand',
  '#': 'hash',
  '@': 'at sign',
  '+': 'plus',
};

export function statesSeparator(task: string, mark: string): boolean {
  const inUse = new RegExp(`^\\s*${escaped(mark)}\\s*$|\\S\\s?${escaped(mark)}\\s?\\S`);
  const isNamed = Object.hasOwn(MARKS, mark) && new RegExp(`\\b(?:${MARKS[mark]})`, 'i').test(task);
  return (
    isNamed || task.match(/\S+/g)?.some((word) => inUse.test(word)) || quotedIn(task).some((text) => inUse.test(text))
  );
}

const SMALL_NUMBERS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
/** A task may give seconds for milliseconds, or a percentage for a share. */
const UNITS = [1, 1000, 1 / 1000, 60, 60_000, 3600, 1024, 1024 ** 2, 1 / 100];

export function statesNumber(task: string, value: number): boolean {
  const given = (task.replace(/(?<=\d)[,_](?=\d{3})/g, '').match(/0x[\da-f]+|\d+(?:\.\d+)?/gi) ?? []).map(Number);
  const inWords = SMALL_NUMBERS.flatMap((word, number) => (patternOf([word]).test(task) ? number : []));
  const status = STATUS_CODES[value];
  const isGiven = (number: number): boolean => UNITS.some((unit) => Math.abs(number * unit - value) < 1e-9);
  return [...given, ...inWords].some(isGiven) || (status !== undefined && patternOf(wordsOf(status)).test(task));
}
