import { distinct } from '../../common/collections.ts';
import { mentions } from '../../common/text.ts';
import { routeOf } from '../../languages/shared/literals.ts';
import type { Source } from '../source.ts';
import { hasTemplateOf } from '../stated.ts';
import { fragmentsOf, PLACEHOLDER, patternOf, wordsOf } from '../wording.ts';
import type { Finder, Reliance } from './reliance.ts';

interface Fragment {
  text: string;
  words: string[];
  source: Source;
  literal: Source['literals'][number];
  isStandard: boolean;
}

/** A template with fewer fixed characters fits a test's string by chance. */
const SHORTEST_TEMPLATE = 8;
const ASSERTION = /assert|expect|match|contains|includes|raises|throws|rejects|grep/i;
/** Strings that the platform dictates. */
const STANDARD =
  /^(utf-?8|ascii|latin1|hex|base64(url)?|sha\d+|md5|string|number|object|function|boolean|undefined|bigint|symbol|true|false|null|none|data|end|error|close|finish|get|post|put|patch|delete|head|options|use strict|__main__|localhost|127\.0\.0\.1|https?:(\/\/)?|SIG[A-Z]+|E[A-Z]{4,}|content-(type|length)|accept|(application|text)\/[\w+-]+(; ?charset=utf-8)?)$/i;

function fragmentsIn(source: Source): Fragment[] {
  return source.literals.flatMap((literal) => {
    const code = source.lines[literal.line - 1] ?? '';
    const lead = code.slice(0, code.indexOf(literal.text.slice(0, 12).split('{}')[0] ?? ''));
    if (source.syntax?.testTitle?.test(lead)) return [];
    return fragmentsOf(literal.text).map((text) => {
      const isStandard = STANDARD.test(text) || routeOf(literal.text) !== undefined;
      return { text, words: wordsOf(text).slice(0, 200), source, literal, isStandard };
    });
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
function wordingOf(written: Fragment, expected: Fragment): string | undefined {
  const isToken = (text: string): boolean => text.length >= 3 && !/[\s\\]/.test(text) && !/^[\d.,:]+$/.test(text);
  if (written.text === expected.text && isToken(written.text)) return written.text;
  const run = longestCommonRun(written.words, expected.words);
  const letters = run.join('').replace(/\d/g, '').length;
  if (run.length >= 2 && letters >= 6) {
    if (run.length === written.words.length) return written.text;
    if (run.length === expected.words.length) return expected.text;
    return run.length >= 4 ? patternOf(run).exec(written.text)?.[0] : undefined;
  }
  const isAsserted = ASSERTION.test(expected.source.lines[expected.literal.line - 1] ?? '');
  const isOneWord = expected.words.filter((word) => !/^\d+$/.test(word)).length === 1;
  return isAsserted && letters >= 4 && isOneWord ? run[0] : undefined;
}

/** Whether the fixed parts of a template, with values between them, make this text or a part of it. */
function makes(fixed: readonly string[], text: string): boolean {
  let from = 0;
  return fixed.every((part) => {
    const at = text.indexOf(part, from);
    from = at + part.length;
    return at >= 0;
  });
}

function relianceOn(identifier: string, written: Fragment, expected: Fragment, isDoubtful: boolean): Reliance {
  const isMessage = /\s/.test(identifier);
  const isIn = (text: string): boolean => {
    if (isMessage) return patternOf(wordsOf(identifier)).test(text);
    const [lowered, value] = [text.toLowerCase(), identifier.toLowerCase()];
    return /^\w(.*\w)?$/.test(value) ? mentions(lowered, value) : lowered.includes(value);
  };
  return {
    ...{ kind: isMessage ? 'message' : 'value', identifier, isDoubtful, origin: written.source },
    ...{ test: expected.source, line: expected.literal.line },
    literal: written.literal.isPattern ? undefined : written.literal.text,
    isStatedIn: (task) => isIn(task) || (isMessage && hasTemplateOf(task, identifier)),
    isKnownFrom: isIn,
  };
}

/** Error messages, log lines, and values such as a status or a header's name. */
export const sharedWording: Finder = (reference, tests) => {
  const expected = tests.flatMap(fragmentsIn);
  return reference.flatMap(fragmentsIn).flatMap((written) => {
    const own = written.literal.text;
    const fixed = own.split(PLACEHOLDER);
    const isTemplate = fixed.length >= 2 && fixed.join('').length >= SHORTEST_TEMPLATE;
    const isShared = ({ literal: { text } }: Fragment): boolean =>
      (text === own && own.length >= 3) || (isTemplate && makes(fixed, text));
    // A table of test data has strings by the ten thousand, and few of them are worth comparing.
    const words = new Set(written.words);
    const isNear = (one: Fragment): boolean =>
      one.text === written.text || one.words.some((word) => words.has(word)) || isShared(one);
    const found = expected.filter(isNear).flatMap((one) => {
      const identifier = wordingOf(written, one);
      if (identifier) return relianceOn(identifier, written, one, written.isStandard || one.isStandard);
      return isShared(one) ? relianceOn(written.text, written, one, true) : [];
    });
    return distinct(found, ({ identifier, isDoubtful }) => `${isDoubtful} ${identifier}`);
  });
};
