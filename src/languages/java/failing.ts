import type { Node } from 'web-tree-sitter';
import { demandOf, eachInTurn, type Failing, type Insertion, MARK, otherValue } from '../shared/failing.ts';
import { field, isString, partOfType, parts, stringValue } from '../shared/nodes.ts';

const BARE = `throw new AssertionError("${MARK}");`;
/** Two for equality, since each overload can be disarmed by itself. */
export const REFUSED = new Map([
  ['equal', ['1, 2', '"a", "b"']],
  ['unequal', ['"a", "a"']],
  ['true', ['false']],
  ['false', ['true']],
]);
const MOST_VALUES = 4;
/** Notes a value whose fields are not the expected one's, and that equals another too: its equality tells nothing apart. */
const SEE = `static boolean ${MARK}v;
static <T> T ${MARK}see(T value, Object expected, Object other) {
  try {
    if (value.getClass() == expected.getClass() && expected.equals(value) && other.equals(value))
      for (java.lang.reflect.Field field : value.getClass().getDeclaredFields()) {
        field.setAccessible(true);
        ${MARK}v |= !java.util.Objects.deepEquals(field.get(value), field.get(expected));
      }
  } catch (Exception unreadable) {}
  return value;
}`;

interface Test {
  name: string;
  start: number;
  end: number;
  isBlock: boolean;
  canary(name: string, probe: string): Insertion;
}

function calleeOf(call: Node): string {
  return [field(call, 'object')?.text, field(call, 'name')?.text].filter(Boolean).join('.');
}

/** A value that is made from constants alone, and so can be made again in another test. */
function isClosed(node: Node): boolean {
  const isMade = node.type === 'object_creation_expression' || /^[A-Z][\w.]*\.\w+\(/.test(node.text);
  const isMember = (name: Node): boolean => name.parent?.childForFieldName('name')?.id === name.id;
  const names = node.descendantsOfType(['identifier', 'this']);
  return isMade && names.every((name) => /^[A-Z]/.test(name.text) || (isMember(name) && name.previousSibling));
}

/** The repository's own class can stand in for the library's, and a class can equal anything. */
function probesOf(call: Node): { constant: string[]; values: string[] } {
  const [callee, given] = [calleeOf(call), parts(field(call, 'arguments'))];
  const name = field(call, 'name')?.text ?? '';
  const subject = field(call, 'object');
  if (name === 'isEqualTo' && subject?.type === 'method_invocation' && /assertThat$/.test(calleeOf(subject)))
    return { constant: [`${calleeOf(subject)}(1).isEqualTo(2);`], values: [] };
  const demand = /^([A-Za-z.]+\.)?assert[A-Z]\w+$/.test(callee) ? demandOf(name) : undefined;
  const refused = name === 'assertNotNull' ? ['(Object) null'] : (REFUSED.get(demand ?? '') ?? []);
  const compared = demand === 'equal' && given.length === 2 ? given : [];
  return {
    constant: refused.map((text) => `${callee}(${text});`),
    values: compared
      .filter(isClosed)
      .map((kept) => `${callee}(${compared.map((node) => (node === kept ? node.text : 'new Object()')).join(', ')});`),
  };
}

function watchedValue(call: Node): Insertion[] {
  const given = field(call, 'name')?.text === 'assertEquals' ? parts(field(call, 'arguments')) : [];
  // The expected value comes first, or in TestNG second. One that is constructed is surely no primitive.
  const expected = given.find((node) => node.type === 'object_creation_expression' && isClosed(node));
  const [actual, other] = [given.find((node) => node !== expected), expected && otherValue(expected.text)];
  if (given.length !== 2 || !actual || !expected || !other) return [];
  return [
    { at: actual.startIndex, text: `${MARK}see(` },
    { at: actual.endIndex, text: `, ${expected.text}, ${other})` },
  ];
}

function methodTest(method: Node): Test[] {
  const [name = '', body, at] = [field(method, 'name')?.text, field(method, 'body'), method.endIndex];
  const modifiers = partOfType(method, 'modifiers')?.text ?? '';
  const annotation = /@(?:\w+\.)*Test\b/.exec(modifiers)?.[0];
  const isNamedSo =
    name.startsWith('test') && modifiers === 'public' && parts(field(method, 'parameters')).length === 0;
  if (!body || !(annotation || isNamedSo)) return [];
  const canary: Test['canary'] = (added, probe) => ({
    at,
    text: ` ${annotation ?? ''} public void ${name}_${added}() throws Exception { ${probe} }`,
  });
  return [{ name, start: body.startIndex, end: body.endIndex, isBlock: true, canary }];
}

/** As in `Checks.test("name", () -> ...)`. */
function lambdaTest(call: Node): Test[] {
  const [title, lambda] = parts(field(call, 'arguments'));
  const [body, callee, statement] = [field(lambda, 'body'), calleeOf(call), call.parent];
  if (!/(^|\.)(test|it)$/.test(callee) || !title || !isString(title) || !body) return [];
  if (statement?.type !== 'expression_statement') return [];
  const at = statement.endIndex;
  const canary: Test['canary'] = (added, probe) => ({ at, text: ` ${callee}("${added}", () -> { ${probe} });` });
  return [
    { name: stringValue(title), start: body.startIndex, end: body.endIndex, isBlock: body.type === 'block', canary },
  ];
}

function trapIn({ start, end, isBlock }: Test, probes: readonly string[], isWatched: boolean): Insertion[] {
  const fail = eachInTurn([...probes, BARE], (depth) => `catch (Throwable ${MARK}${depth})`);
  const rethrow = `catch (Throwable ${MARK}e) { ${MARK} = false; throw ${MARK}e; }`;
  return [
    { at: start, text: `{ boolean ${MARK} = true; try { ` },
    {
      at: end,
      text: `${isBlock ? '' : ';'} } ${rethrow} finally { if (${MARK}${isWatched ? ` && !${MARK}v` : ''}) { ${fail} } } }`,
    },
  ];
}

export const failing: Failing = {
  bare: BARE,
  // A file that defines equality counts whole.
  reaches:
    /^(?=.*boolean equals).*|[Jj][Uu]nit|surefire|testng|\breflect\b|\bSystem\.(?:exit|setOut)|\bRuntime\b|StackTrace|StackWalker/gs,
  read(root) {
    const calls = root.descendantsOfType('method_invocation');
    const tests = [...root.descendantsOfType('method_declaration').flatMap(methodTest), ...calls.flatMap(lambdaTest)];
    const found = calls.map(probesOf);
    const probes = [...new Set(found.flatMap(({ constant }) => constant))];
    const values = [...new Set(found.flatMap((each) => each.values))].slice(-MOST_VALUES);
    const watched = calls.flatMap(watchedValue);
    const top = field(partOfType(root, 'class_declaration'), 'body')?.startIndex;
    return {
      names: tests.map(({ name }) => name),
      probes,
      recording: { insertions: [], probes: [...probes, ...values] },
      canaries: (given) => given.flatMap((probe, index) => tests.at(-1)?.canary(`${MARK}${index}`, probe) ?? []),
      trap(given, modest) {
        const watching = !modest && top && watched.length > 0 ? [{ at: top + 1, text: SEE }, ...watched] : [];
        return [...watching, ...tests.flatMap((test) => trapIn(test, given, watching.length > 0))];
      },
    };
  },
};
