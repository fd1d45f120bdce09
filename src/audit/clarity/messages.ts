import { mentions } from '../../common/text.ts';
import { routeOf } from '../../languages/shared/literals.ts';
import { fragmentsOf, patternOf, phrase, quotedIn, wordsOf } from '../wording.ts';
import type { Given, Reliance, Source } from './source.ts';

interface Fragment {
  text: string;
  words: string[];
  source: Source;
  line: number;
}

const TITLE = /(?:\b(?:test|it|describe|suite|context|specify)(?:\.\w+)*|\bt\.Run|@DisplayName)\(\s*["'`]$/;
const ASSERTION = /assert|expect|match|contains|includes|raises|throws|rejects|grep/i;
/** Strings that the platform dictates. */
const STANDARD =
  /^(utf-?8|ascii|latin1|hex|base64(url)?|sha\d+|md5|string|number|object|function|boolean|undefined|bigint|symbol|true|false|null|none|data|end|error|close|finish|get|post|put|patch|delete|head|options|use strict|__main__|localhost|127\.0\.0\.1|https?:(\/\/)?|SIG[A-Z]+|E[A-Z]{4,}|content-(type|length)|accept|(application|text)\/[\w+-]+(; ?charset=utf-8)?)$/i;
const PLACEHOLDER = /<[^<>]*>|\$?\{[^{}]*\}|\b[A-Z][A-Z_]*\b|…|\.{3}|%[sd]/;

function fragmentsIn(source: Source): Fragment[] {
  return source.literals.flatMap(({ text, line }) => {
    const code = source.lines[line - 1] ?? '';
    const isTitle = TITLE.test(code.slice(0, code.indexOf(text.slice(0, 12).split('{}')[0] ?? '')));
    if (isTitle || routeOf(text)) return [];
    const fragments = fragmentsOf(text).filter((fragment) => !STANDARD.test(fragment));
    return fragments.map((fragment) => ({ text: fragment, words: wordsOf(fragment).slice(0, 200), source, line }));
  });
}

function longestCommonRun(a: readonly string[], b: readonly string[]): string[] {
  let [start, length] = [0, 0];
  for (let i = 0; i + length < a.length; i++) {
    for (let j = b.indexOf(a[i] ?? ''); j >= 0; j = b.indexOf(a[i] ?? '', j + 1)) {
      let run = 1;
      while (i + run < a.length && a[i + run] === b[j + run]) run++;
      if (run > length) [start, length] = [i, run];
    }
  }
  return a.slice(start, start + length);
}

/** The wording that a test takes from a string of the reference, if the two are more alike than by chance. */
function sharedWording(written: Fragment, expected: Fragment): string | undefined {
  const isToken = (text: string): boolean => text.length >= 3 && !/[\s\\]/.test(text) && !/^[\d.,:]+$/.test(text);
  if (written.text === expected.text && isToken(written.text)) return written.text;
  const run = longestCommonRun(written.words, expected.words);
  const letters = run.join('').replace(/\d/g, '').length;
  if (run.length >= 2 && letters >= 6) {
    if (run.length === written.words.length) return written.text;
    if (run.length === expected.words.length) return expected.text;
    return run.length >= 4 ? patternOf(run).exec(written.text)?.[0] : undefined;
  }
  const isAsserted = ASSERTION.test(expected.source.lines[expected.line - 1] ?? '');
  const isOneWord = expected.words.filter((word) => !/^\d+$/.test(word)).length === 1;
  return isAsserted && letters >= 4 && isOneWord ? run[0] : undefined;
}

/** For a task that gives a message with placeholders, such as `<name> must be positive`. */
function templatesIn(task: string): RegExp[] {
  return quotedIn(task).flatMap((quoted) => {
    const parts = quoted.split(PLACEHOLDER).map((part) => phrase(part).trim());
    if (parts.length < 2 || parts.length > 6 || wordsOf(parts.join(' ')).length < 2) return [];
    return [new RegExp(`^ ${parts.map((part) => part && `${part} `).join('(?:\\S+ ){0,2}')}$`, 'u')];
  });
}

/** Error messages, log lines, and values such as a status or a header's name. */
export function unstatedMessages(reference: readonly Source[], tests: readonly Source[], given: Given): Reliance[] {
  const expected = tests.flatMap(fragmentsIn);
  const reliances = new Map<string, Reliance>();
  for (const written of reference.flatMap(fragmentsIn)) {
    for (const one of expected) {
      const identifier = sharedWording(written, one);
      if (!identifier || reliances.has(identifier)) continue;
      const kind = /\s/.test(identifier) ? 'message' : 'value';
      if (kind === 'value' && given.fragments) continue;
      reliances.set(identifier, { kind, identifier, test: one.source, line: one.line, origin: written.source });
    }
  }
  if (reliances.size === 0) return [];

  const lowered = `${given.task}\n${given.base}`.toLowerCase();
  const templates = templatesIn(given.task);
  const isStated = ({ kind, identifier }: Reliance): boolean => {
    if (kind === 'message')
      return patternOf(wordsOf(identifier)).test(lowered) || templates.some((one) => one.test(phrase(identifier)));
    const value = identifier.toLowerCase();
    return /^\w(.*\w)?$/.test(value) ? mentions(lowered, value) : lowered.includes(value);
  };
  const unstated = [...reliances.values()].filter((reliance) => !isStated(reliance));
  const isPartOf = (part: Reliance, whole: Reliance): boolean =>
    whole.identifier.length > part.identifier.length && phrase(whole.identifier).includes(phrase(part.identifier));
  return unstated.filter((part) => !unstated.some((whole) => isPartOf(part, whole)));
}
