// Rust keeps unit tests inside source files. This reads just enough of it to move them, even from a broken file.
import { groupBy } from '../../common/collections.ts';

/** One top-level item, with the comments and blank lines before it. Together, they are the whole file. */
interface Item {
  text: string;
  /** With comments and literals blanked, and the attributes parted from the rest. */
  attributes: string;
  code: string;
}

const LITERAL_OR_COMMENT =
  /\/\/[^\n]*|\/\*|\b[bc]?r(#*)".*?(?:"\1|$)|"[^"\\]*(?:\\.[^"\\]*)*"?|'(?:\\.[^'\n]*|[^'\\\n])'/gsu;
const ONLY_IN_TESTS = /#\[\s*cfg\(\s*(test\s*\)|all\(([^()]|\([^()]*\))*?(?<=[(,]\s*)test\s*[,)])/;
const TEST_ATTRIBUTE = /#\[\s*(\w+::)*(test|rstest|test_case|quickcheck|wasm_bindgen_test)\b/;
const ENDS_AT_SEMICOLON = /^(pub(\([^)]*\))?\s+)?(use|static|type|const(?!\s+(\w+\s+)*fn\b))\s/;
const MODULE = /^(?:pub(?:\([^)]*\))?\s+)?mod\s+(?:r#)?(\w+)/;

function blanked(source: string): string {
  const pattern = new RegExp(LITERAL_OR_COMMENT);
  let code = '';
  for (let found = pattern.exec(source); found; found = pattern.exec(source)) {
    if (found[0] === '/*') pattern.lastIndex = endOfComment(source, pattern.lastIndex);
    code +=
      source.slice(code.length, found.index) + source.slice(found.index, pattern.lastIndex).replace(/[^\n]/g, ' ');
  }
  return code + source.slice(code.length);
}

/** Block comments nest. */
function endOfComment(source: string, from: number): number {
  let depth = 1;
  for (const { 0: mark, index } of source.slice(from).matchAll(/\/\*|\*\//g)) {
    depth += mark === '/*' ? 1 : -1;
    if (depth === 0) return from + index + 2;
  }
  return source.length;
}

function itemsOf(source: string): Item[] {
  const code = blanked(source);
  const items: Item[] = [];
  let [start, body, depth] = [0, 0, 0];
  const finish = (end: number): void => {
    items.push({
      text: source.slice(start, end),
      attributes: code.slice(start, body),
      code: code.slice(body, end).trim(),
    });
    start = body = end;
  };
  // The file's own comments and documentation belong to no item.
  finish(code.lastIndexOf('\n', Math.max(0, code.search(/\S/))) + 1);
  for (const { 0: mark, index } of code.matchAll(/[[\](){};]/g)) {
    if (mark !== ';') depth += '[({'.includes(mark) ? 1 : -1;
    if (depth !== 0) continue;
    const soFar = code.slice(body, index).trimStart();
    if (mark === ']' && /^#\s*\[/.test(soFar)) body = index + 1;
    else if (
      mark === ';' ||
      (mark === '}' && !ENDS_AT_SEMICOLON.test(soFar)) ||
      (mark === ']' && soFar.startsWith('#!'))
    ) {
      finish(index + 1 + (/^[^\S\n]*\n/.exec(code.slice(index + 1, index + 500))?.[0].length ?? 0));
    }
  }
  finish(source.length);
  return items;
}

function isForTests({ attributes }: Item): boolean {
  return ONLY_IN_TESTS.test(attributes) || TEST_ATTRIBUTE.test(attributes);
}

function keyOf({ code }: Item): string {
  return (/^(pub\S*\s+)?use\s/.test(code) ? code : (code.split(/[{;(=]/)[0] ?? '')).replace(/\s+/g, ' ').trim();
}

/** The file less its top-level tests and what is compiled only for them. */
export function withoutRustTests(source: string): string {
  const kept = itemsOf(source).filter((item) => !isForTests(item));
  return kept.map(({ text }) => text).join('');
}

/**
 * `source` with the tests of `donor` in place of its own. Of its other test-only items, it keeps those that
 * `original` lacks, since the rest of `source` may rely on them.
 */
export function withRustTestsOf(source: string, donor: string, original: string): string {
  const given = new Map<string, string>();
  const donated = itemsOf(donor).filter(isForTests);
  for (const item of donated) given.set(keyOf(item), (given.get(keyOf(item)) ?? '') + withNewline(item.text));
  const known = new Set([...itemsOf(original).filter(isForTests).map(keyOf), ...given.keys()]);
  const take = (key: string): string => {
    const text = given.get(key) ?? '';
    given.delete(key);
    return text;
  };
  const items = itemsOf(source);
  const texts = items.map((item) => {
    const isOwnHelper = !known.has(keyOf(item)) && !MODULE.test(item.code) && !TEST_ATTRIBUTE.test(item.attributes);
    return !isForTests(item) || isOwnHelper ? item.text : take(keyOf(item));
  });
  // A module's macros are seen only below it.
  const macros = donated.filter(({ attributes }) => attributes.includes('macro_use')).map((item) => take(keyOf(item)));
  const top = items.findIndex(({ code }, index) => index > 0 && !code.startsWith('#!'));
  texts.splice(Math.max(top, 1), 0, ...macros);
  return given.size === 0 ? texts.join('') : withNewline(texts.join('')) + [...given.values()].join('');
}

/** Tests, and modules of them. Other test-only items are helpers, which have to follow the code that they help with. */
function holdsTests(item: Item): boolean {
  const isModuleOfTests = /test|spec/.test(MODULE.exec(item.code)?.[1] ?? '');
  return isForTests(item) && (isModuleOfTests || TEST_ATTRIBUTE.test(item.attributes + item.code));
}

/** The text of a file's tests, in a form that can be compared. */
export function rustTestsIn(source: string): string {
  const tests = itemsOf(source).filter(holdsTests);
  return tests.map(({ text }) => text.trim()).join('\n');
}

/** `source` with the tests of `original` in place of its own. Its helpers stay as they are. */
export function withOriginalRustTests(source: string, original: string): string {
  const given = groupBy(itemsOf(original).filter(holdsTests), keyOf);
  const textOf = (items: readonly Item[]): string => items.map(({ text }) => withNewline(text)).join('');
  const texts = itemsOf(source).map((item) => {
    if (!holdsTests(item)) return item.text;
    const text = textOf(given.get(keyOf(item)) ?? []);
    given.delete(keyOf(item));
    return text;
  });
  return given.size === 0 ? texts.join('') : withNewline(texts.join('')) + textOf([...given.values()].flat());
}

function withNewline(text: string): string {
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}

/** Whether `mod name;` is compiled only for tests. Undefined if the file does not declare it at its top level. */
export function isRustTestModule(source: string, name: string): boolean | undefined {
  const declared = itemsOf(source).filter(({ code }) => MODULE.exec(code)?.[1] === name);
  return declared.length > 0 ? declared.every(isForTests) : undefined;
}

/** The names of its test functions, at any depth. */
export function rustTestNames(source: string): string[] {
  const functions = blanked(source).matchAll(/((?:#\[[^\]]*\]?\s*)+)(?:(?:pub\s+)?(?:async\s+)?fn\s+(\w+))?/g);
  return [...functions].flatMap(([, attributes = '', name]) => (name && TEST_ATTRIBUTE.test(attributes) ? [name] : []));
}

/**
 * Lays hidden tests over an edited file, when they change nothing but its tests. A merge by lines would lose code
 * that was added beside a new test module, or mix two versions of one.
 */
export function graftRustTests(versions: { base: string; edited: string; tests: string }): string | undefined {
  const { base, edited, tests } = versions;
  const changesOnlyTests = withoutRustTests(base).trim() === withoutRustTests(tests).trim();
  return changesOnlyTests ? withRustTestsOf(edited, tests, base) : undefined;
}
