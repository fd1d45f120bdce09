import { failing as java, REFUSED } from '../java/failing.ts';
import { demandOf, eachInTurn, type Failing, type Insertion, MARK } from '../shared/failing.ts';
import { captured } from '../shared/protection.ts';

// Kotlin has no grammar here. What is read wrongly does not compile with the reference, and is then not relied on.

const BARE = `throw AssertionError("${MARK}")`;
const NO_CODE = /"""[\s\S]*?"""+|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)+'|\/\/.*|\/\*[\s\S]*?\*\/|`[^`\n]+`/g;
const TEST = /(@(?:\w+\.)*Test)\b[^{}]{0,300}?\bfun +(\w+) *\( *\)/dg;
/** A block, or a lambda without parameters as in `= runTest {`. */
const BODY = /^\s*(?:: *\w+\s*)?(?:=\s*[\w.<>]+(?:\([^(){}]*\))? *)?\{(?!.*->)/;

interface Test {
  annotation: string;
  name: string;
  /** Just inside its class. */
  classStart: number;
  body: { start: number; end: number } | undefined;
}

/** Of the same length, with comments and strings blank, and a name in backticks as a plain one. */
function codeOf(text: string): string {
  return text.replace(NO_CODE, (found) => (found.startsWith('`') ? '_' : ' ').repeat(found.length));
}

/** The first brace that has no partner on the way from `start`, forwards or backwards. */
function unpairedBrace(code: string, start: number, step: 1 | -1): number | undefined {
  let depth = 0;
  for (let at = start; at >= 0 && at < code.length; at += step) {
    if (code[at] === '{') depth += step;
    if (code[at] === '}') depth -= step;
    if (depth < 0) return at;
  }
  return undefined;
}

function testsIn(text: string, code: string): Test[] {
  return [...code.matchAll(TEST)].flatMap(({ 0: whole, 1: annotation = '', index, indices }) => {
    const opening = unpairedBrace(code, index, -1);
    if (opening === undefined) return [];
    const name = text.slice(...(indices?.[2] ?? [])).replaceAll('`', '');
    const head = BODY.exec(code.slice(index + whole.length))?.[0];
    const start = index + whole.length + (head?.length ?? 0);
    const end = head && unpairedBrace(code, start, 1);
    return { annotation, name, classStart: opening + 1, body: end ? { start, end } : undefined };
  });
}

function probesIn(code: string): string[] {
  const callees = new Set(captured(code, /(?<![\w.)])((?:[A-Za-z]+\.)*assert[A-Z]\w+)\(/g));
  const probes = [...callees].flatMap((callee) => {
    if (callee.endsWith('assertThat')) return code.includes('.isEqualTo(') ? `${callee}(1).isEqualTo(2)` : [];
    const demand = callee.endsWith('Null') ? undefined : demandOf(callee.replace(/.*\./, ''));
    return (REFUSED.get(demand ?? '') ?? []).map((given) => `${callee}(${given})`);
  });
  return /\sshouldBe\s/.test(code) ? [...probes, '1 shouldBe 2'] : probes;
}

function trapIn({ body }: Test, probes: readonly string[]): Insertion[] {
  if (!body) return [];
  const fail = eachInTurn([...probes, BARE], (depth) => `catch (${MARK}${depth}: Throwable)`);
  const rethrow = `catch (${MARK}e: Throwable) { ${MARK} = false; throw ${MARK}e }`;
  return [
    { at: body.start, text: ` var ${MARK} = true; try { ` },
    { at: body.end, text: ` } ${rethrow} finally { if (${MARK}) { ${fail} } } ` },
  ];
}

export const failing: Failing = {
  bare: BARE,
  reaches: new RegExp(String.raw`^(?=.*fun equals).*|\bexitProcess\b|\bkotlin\.test\b|${java.reaches.source}`, 'gs'),
  readText(text) {
    const code = codeOf(text);
    const tests = testsIn(text, code);
    const last = tests.at(-1);
    const canary = (probe: string, index: number): Insertion[] =>
      last
        ? [{ at: last.classStart, text: ` ${last.annotation} fun \`${last.name}_${MARK}${index}\`() { ${probe} };` }]
        : [];
    return {
      names: tests.map(({ name }) => name),
      probes: probesIn(code),
      canaries: (given) => given.flatMap(canary),
      trap: (given) => tests.flatMap((test) => trapIn(test, given)),
    };
  },
};
