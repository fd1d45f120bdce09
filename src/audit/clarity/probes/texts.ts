import { statesSeparator, statesText } from '../../../analysis/stated.ts';
import { patternOf } from '../../../analysis/wording.ts';
import { append, groupBy, maxBy } from '../../../common/collections.ts';
import { remember } from '../../../common/memory.ts';
import { mentions } from '../../../common/text.ts';
import { otherWord, type Probe, type Reading, replacing } from './probe.ts';
import { isNumber, isWord, stretchesOf, type Token } from './tokens.ts';

/** A token, by its place in a stretch of text. */
type Place = [stretch: Token[], at: number];

/** Tokens that the reference and a test have in the same order. */
interface Run {
  written: Token[];
  expected: Token[];
}

/** Past this many places in the tests, one more teaches nothing. */
const MOST_PLACES = 500;

const countWords = (tokens: readonly Token[]): number => tokens.filter(isWord).length;

/** A file of data is one stretch, and is asked about at every place in it. */
const wordsIn = (stretch: readonly Token[]): number => remember(stretch, 'words', () => countWords(stretch));

function spelled(tokens: readonly Token[]): string {
  return tokens
    .map(({ text, start }, index) => (start > (tokens[index - 1]?.end ?? start) ? ` ${text}` : text))
    .join('');
}

function runAround([written, from]: Place, [expected, at]: Place): Run {
  const agrees = (step: number): boolean =>
    written[from + step] !== undefined && written[from + step]?.text === expected[at + step]?.text;
  let [first, last] = [0, 0];
  while (agrees(first - 1)) first--;
  while (agrees(last + 1)) last++;
  return { written: written.slice(from + first, from + last + 1), expected: expected.slice(at + first, at + last + 1) };
}

/** A run counts if it is long, or holds all the words of either side. */
function sharedRuns(stretch: Token[], places: Map<string, Place[]>): Run[] {
  return stretch.flatMap((token, from) =>
    (isWord(token) ? (places.get(token.text) ?? []).slice(0, MOST_PLACES) : []).flatMap((place) => {
      const run = runAround([stretch, from], place);
      const words = countWords(run.written);
      const isWhole = words === wordsIn(stretch) || words === wordsIn(place[0]);
      const isNew = [run.written, run.expected].every((side) => side.some((each) => each.isNew));
      return run.written.find(isWord) === token && isNew && (words >= 3 || isWhole) ? run : [];
    }),
  );
}

const isQuotedIn = (text: string, value: string): boolean =>
  ['"', "'", '`'].some((quote) => text.includes(`${quote}${value}${quote}`));

function isKnown(run: readonly Token[], base: string): boolean {
  const words = run.filter((token) => isWord(token) || isNumber(token)).map(({ text }) => text);
  if (words.length >= 3) return patternOf(words).test(base);
  return run.length === 1 ? isQuotedIn(base, spelled(run)) : base.includes(spelled(run));
}

/** The word to alter: one that lies outside what the task does state of the text. */
function leastStated(run: readonly Token[], task: string): Token | undefined {
  const words = run.filter((token) => isWord(token) && /\p{L}/u.test(token.text));
  const hasPair = (at: number): boolean => {
    const pair = words.slice(Math.max(0, at), at + 2).map(({ text }) => text);
    return pair.length === 2 && patternOf(pair).test(task);
  };
  return maxBy(words, (word) => {
    const at = words.indexOf(word);
    return word.text.length - 100 * [hasPair(at - 1), hasPair(at), mentions(task, word.text)].filter(Boolean).length;
  });
}

function wordingProbes(written: Token[][], places: Map<string, Place[]>, { task, base }: Reading): Probe[] {
  const runs = written.flatMap((stretch) => sharedRuns(stretch, places));
  const byText = [...groupBy(runs, (run) => spelled(run.written))].sort(([a], [b]) => b.length - a.length);
  const probed = new Set<Token>();
  return byText.flatMap(([text, same]): Probe[] => {
    const run = same[0]?.written ?? [];
    if (text.length < 3 || run.some((token) => probed.has(token))) return [];
    const word = statesText(task, text) || isKnown(run, base) ? undefined : leastStated(run, task);
    if (!word) return [];
    const here = new Set(same.flatMap((each) => each.written[run.indexOf(word)] ?? []));
    const there = new Set(runs.flatMap((each) => each.expected[each.written.findIndex((one) => here.has(one))] ?? []));
    for (const token of here) probed.add(token);
    const altered = otherWord(word.text);
    const [reference = [], tests = []] = [here, there].map((side) => [...side].map((one) => replacing(one, altered)));
    const kind = run.length === 1 || !/\s/.test(text) ? 'value' : 'message';
    return [{ kind, identifier: text, altered, alterations: [{ reference, tests }] }];
  });
}

/** Punctuation that joins two values, as in `{}:{}`, where a test has two values so joined. */
function separatorProbes(written: Token[][], places: Map<string, Place[]>, { task }: Reading): Probe[] {
  const isValue = (token: Token | undefined): boolean => token !== undefined && (isWord(token) || isNumber(token));
  const separators = written.flatMap(([token, ...more]) => (token?.isNew && !more[0] && !isValue(token) ? token : []));
  return [...groupBy(separators, ({ text }) => text)].flatMap(([text, tokens]): Probe[] => {
    const isOld = ({ source: { before = '' } }: Token): boolean =>
      isQuotedIn(before, text) || isQuotedIn(before, `${text} `) || before.includes(`}${text}`);
    const joining = (places.get(text) ?? []).flatMap(([stretch, at]) =>
      stretch[at]?.isNew && isValue(stretch[at - 1]) && isValue(stretch[at + 1]) ? stretch[at] : [],
    );
    if (joining.length === 0 || tokens.some(isOld) || statesSeparator(task, text)) return [];
    const altered = text === '~' ? '!' : '~';
    const [reference = [], tests = []] = [tokens, joining].map((side) => side.map((one) => replacing(one, altered)));
    return [{ kind: 'format', identifier: text, altered, alterations: [{ reference, tests }] }];
  });
}

/** Messages, values such as a state or a header, and formats. */
export function textProbes(reading: Reading): Probe[] {
  const written = [...reading.reference.values()].flatMap(stretchesOf);
  const places = new Map<string, Place[]>();
  for (const stretch of [...reading.tests.values()].flatMap(stretchesOf)) {
    const [first] = stretch;
    const lead = first?.source.text.slice(first.source.text.lastIndexOf('\n', first.start) + 1, first.start) ?? '';
    if (first?.source.syntax?.testTitle?.test(lead) || !stretch.some(({ isNew }) => isNew)) continue;
    for (const [at, { text }] of stretch.entries()) append(places, text, [stretch, at]);
  }
  const fresh = written.filter((stretch) => stretch.some(({ isNew }) => isNew));
  return [...wordingProbes(fresh, places, reading), ...separatorProbes(fresh, places, reading)];
}
