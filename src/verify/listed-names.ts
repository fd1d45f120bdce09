import path from 'node:path/posix';
import { suiteOf } from '../instance/evaluation.ts';
import { inListedFile, placedName } from '../instance/listed-name.ts';
import type { ReportFormat, Suite } from '../instance/manifest.ts';
import { allLanguages } from '../languages/index.ts';

/** Here a parent's outcome leaves out its subtests. Other benchmarks fail it with them. */
const WITH_SUBTESTS: readonly ReportFormat[] = ['go', 'node', 'tap'];
const NESTING = ' > ';

interface Test {
  id: string;
  /** The id less its suite. */
  name: string;
  /** Its file from the repository's root, or its class or package behind the suite's folder. Empty if it has none. */
  place: string;
  /** Its groups or parents, and then its own. */
  titles: string[];
  mayHaveSubtests: boolean;
}

type Suites = readonly Pick<Suite, 'name' | 'dir' | 'format'>[];

function testOf(id: string, suites: Suites): Test {
  const suite = suites.find(({ name }) => name === suiteOf(id));
  const name = id.slice(id.indexOf('::') + 2);
  const [first = '', ...rest] = name.split('::');
  const isPlaced = rest.length > 0 || placedName(name)?.title === '';
  return {
    id,
    name,
    place: isPlaced ? path.join(...(suite?.dir.split('/').slice(1) ?? []), first) : '',
    titles: isPlaced && rest.length === 0 ? [] : (isPlaced ? rest.join('::') : name).split(NESTING),
    mayHaveSubtests: suite !== undefined && WITH_SUBTESTS.includes(suite.format),
  };
}

/** The parts of a test's name, however a runner joins them. Parameters stay one part, also where they are cut off. */
function wordsOf(name: string): string[] {
  const plain = allLanguages().reduce((rest, { rows }) => rows?.plainName?.(rest) ?? rest, name);
  const [, stem = plain, parameters = ''] = /^([^[]*[\w)])(\[.*\]|\[\S*)$/s.exec(plain) ?? [];
  return [...stem.split(/[\s:/.#>›|]+/), parameters].filter(Boolean);
}

const keyOf = (name: string): string => wordsOf(name).join(' ');
const nameOf = (place: string, titles: readonly string[]): string =>
  [place, titles.join(NESTING)].filter(Boolean).join('::');

function wordEndings(name: string): string[] {
  return wordsOf(name).map((_, start, words) => words.slice(start).join(' '));
}

/** Ways to spell a test, the surest first. */
const SPELLINGS: ((test: Test) => string[])[] = [
  ({ place, titles }) => (place ? [keyOf(nameOf(place, titles))] : []),
  ({ titles }) => titles.map((_, start) => keyOf(titles.slice(start).join(NESTING))),
  ({ place, titles }) => wordEndings(nameOf(place, titles)),
  // SWE-bench cuts many names off at a space inside their parameters.
  ({ place, titles, name }) =>
    /\[.*\s/.test(name) ? wordEndings(nameOf(place, titles).replace(/(\[\S*)\s.*/s, '$1')) : [],
  // All the cases of a parametrised test, and all the tests of a group, class or file.
  ({ place, titles, name }) => (name.endsWith(']') ? wordEndings(nameOf(place, titles).replace(/\[.*/s, '')) : []),
  ({ place, titles }) => titles.flatMap((_, depth) => wordEndings(nameOf(place, titles.slice(0, depth)))),
];

function indexBy(tests: readonly Test[], keysOf: (test: Test) => string[]): Map<string, Test[]> {
  const index = new Map<string, Test[]>();
  for (const test of tests) {
    for (const key of new Set(keysOf(test))) index.get(key)?.push(test) ?? index.set(key, [test]);
  }
  return index;
}

/** Gives the ids that a listed name stands for: those that the surest spelling finds, with their subtests. */
export function listedMatcher(ids: readonly string[], suites: Suites = []): (listed: string) => string[] {
  const tests = ids.map((id) => testOf(id, suites));
  const exact = indexBy(tests, ({ name }) => [name]);
  const spelled = SPELLINGS.map((spelling) => indexBy(tests, spelling));
  const subtests = indexBy(tests, ({ id, mayHaveSubtests }) =>
    mayHaveSubtests ? id.split(NESTING).map((_, depth, parts) => parts.slice(0, depth).join(NESTING)) : [],
  );
  const choices = (name: string): Test[][] => {
    const key = keyOf(name);
    return [exact.get(name) ?? [], ...spelled.map((index) => (key && index.get(key)) || [])];
  };
  const find = (listed: string): Test[] => {
    const { file, title } = placedName(listed) ?? { file: '', title: '' };
    const inFile = (found: readonly Test[]): Test[] => (file ? inListedFile(file, found, ({ place }) => place) : []);
    const whole = choices(listed).find((found) => found.length > 0);
    // Packages may have files of one name.
    if (whole) return inFile(whole).length > 0 ? inFile(whole) : whole;
    if (!title) return inFile(tests);
    // The list may leave out the groups between file and title, and the report may name no file.
    const titled = choices(title);
    const unplaced = titled.map((found) => found.filter(({ place }) => place === ''));
    return [...titled.map(inFile), ...unplaced].find((found) => found.length > 0) ?? [];
  };
  return (listed) => [...new Set(find(listed).flatMap((test) => [test, ...(subtests.get(test.id) ?? [])]))].map(idOf);
}

const idOf = ({ id }: Test): string => id;
