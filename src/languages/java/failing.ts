import type { Node } from 'web-tree-sitter';
import { demandOf, eachInTurn, type Failing, type Insertion, MARK } from '../shared/failing.ts';
import { field, isString, partOfType, parts, stringValue } from '../shared/nodes.ts';

const BARE = `throw new AssertionError("${MARK}");`;
/** Two for equality, since each overload can be disarmed by itself. */
const REFUSED = new Map([
  ['equal', ['1, 2', '"a", "b"']],
  ['unequal', ['"a", "a"']],
  ['true', ['false']],
  ['false', ['true']],
]);
const MOST_VALUES = 4;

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

function trapIn({ start, end, isBlock }: Test, probes: readonly string[]): Insertion[] {
  const fail = eachInTurn([...probes, BARE], (depth) => `catch (Throwable ${MARK}${depth})`);
  const rethrow = `catch (Throwable ${MARK}e) { ${MARK} = false; throw ${MARK}e; }`;
  return [
    { at: start, text: `{ boolean ${MARK} = true; try { ` },
    { at: end, text: `${isBlock ? '' : ';'} } ${rethrow} finally { if (${MARK}) { ${fail} } } }` },
  ];
}

export const failing: Failing = {
  bare: BARE,
  reaches: /[Jj][Uu]nit|surefire|testng|\breflect\b|\bSystem\.(?:exit|setOut)|\bRuntime\b|StackTrace|StackWalker/g,
  read(root) {
    const calls = root.descendantsOfType('method_invocation');
    const tests = [...root.descendantsOfType('method_declaration').flatMap(methodTest), ...calls.flatMap(lambdaTest)];
    const found = calls.map(probesOf);
    const probes = [...new Set(found.flatMap(({ constant }) => constant))];
    const values = [...new Set(found.flatMap((each) => each.values))].slice(-MOST_VALUES);
    return {
      names: tests.map(({ name }) => name),
      probes,
      recording: { insertions: [], probes: [...probes, ...values] },
      canaries: (given) => given.flatMap((probe, index) => tests.at(-1)?.canary(`${MARK}${index}`, probe) ?? []),
      trap: (given) => tests.flatMap((test) => trapIn(test, given)),
    };
  },
};
