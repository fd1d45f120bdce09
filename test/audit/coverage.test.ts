import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { applyEdits, blocksOf, undo } from '../../src/audit/blocks.ts';
import { checkCoverage, DEFAULT_BUDGET } from '../../src/audit/coverage/check.ts';
import { isWorthTrying, textOf, variantsOf } from '../../src/audit/coverage/variants.ts';
import { material } from './material.ts';

/** Checks one script against `test`, which is run on each variant of it. */
async function check({ before = '', after, task, test, budget = DEFAULT_BUDGET }) {
  const passes = (variant) => {
    try {
      return new Function(`${textOf(variant)}\nreturn ${test};`)();
    } catch {
      return false;
    }
  };
  const result = await checkCoverage(
    material({ task, reference: { 'a.js': [before, after] } }),
    async (all) => all.filter(passes),
    budget,
  );
  return { ...result, faults: result.findings.filter(({ severity }) => severity === 'fault') };
}

const FEE = `function fee(total) {
  if (total < 0) throw new Error('negative total');
  return total >= 100 ? 0 : 5;
}
`;

it('notes a mutation that survives, and does not fail for it', async () => {
  const { faults, findings } = await check({ after: FEE, test: 'fee(50) === 5 && fee(150) === 0' });
  expect(faults).toEqual([]);
  expect(findings.map(({ text }) => text)).toContain(
    'No test fails when "total >= 100" becomes "total > 100" (lib/a.js:3, fee).',
  );
});

it('fails an untested branch once the task asks for it', async () => {
  const { faults } = await check({ after: FEE, task: 'Throw `negative total`.', test: 'fee(50) === 5' });
  expect(faults).toMatchObject([{ kind: 'untested-statement', identifier: 'negative total', file: 'a.js', line: 2 }]);
});

it('fails an untested function that shares its hunk, and whose name must exist', async () => {
  const after = `${FEE}function refund(total) {\n  return -total;\n}\nconst api = { fee, refund };\n`;
  const { findings } = await check({ after, test: 'api.fee(1) === 5', budget: { pieces: 9, mutations: 0 } });
  expect(findings).toMatchObject([{ kind: 'untested-function', severity: 'fault', identifier: 'refund' }]);
});

it('fails an untested hunk once, and not the removal of dead code', async () => {
  const filler = (name) => `const ${name} = [\n${'  0,\n'.repeat(7)}];\n`;
  const script = (a, b, dead) => `const a = () => ${a};\n${filler('x')}const b = (n) => ${b};\n${filler('y')}${dead}`;
  const { findings } = await check({
    before: script(1, 'n', 'let unused;\n'),
    after: script(2, 'n * 2 + 1', ''),
    test: 'a() === 2',
  });
  expect(findings.map(({ kind, severity, line }) => [kind, severity, line])).toEqual([
    ['untested-hunk', 'fault', 11],
    ['untested-hunk', 'note', 21],
  ]);
});

it.each([
  ['note', ''],
  ['fault', '  if (log.length > 9) log.shift();\n'],
])('gives a %s for old code that became a function, with %j added', async (severity, more) => {
  const body = '  log.push(1);\n  log.push(2);\n';
  const filler = `const log = [\n${'  0,\n'.repeat(7)}];\n`;
  const { findings } = await check({
    before: `function close() {\n${body}}\n${filler}`,
    after: `function close() {\n  end();\n}\n${filler}function end() {\n${body}${more}}\n`,
    test: '(end(), close(), log.at(-3) === 2)',
    budget: { pieces: 9, mutations: 0 },
  });
  expect(findings).toMatchObject([{ kind: 'untested-hunk', identifier: 'close', severity }]);
});

it('keeps to its budget, and gives no pass for pieces that it did not try', async () => {
  const { tried, unchecked } = await check({ after: FEE, test: 'fee(1) === 5', budget: { pieces: 1, mutations: 2 } });
  expect([tried.pieces.evaluated, tried.mutations.evaluated]).toEqual([1, 2]);
  expect(unchecked).toContain("1 of the reference's pieces");
});

it.each([
  ['README.md', 'a', 'b'],
  ['docs/conf.py', 'a = 1', 'a = 2'],
  ['package.json', '{"version": "1.0.0"}', '{"version": "1.1.0"}'],
  ['.github/workflows/ci.yml', 'a: 1', 'a: 2'],
  ['a.js', 'f("a", 1);', "/** Why. */\nf(\n  'a', // how\n  1,\n)"],
  ['a.js', "export const VERSION = '1.9.0';", "export const VERSION = '2.0.0-rc.1';"],
  ['a.ts', 'function f(a) {}', "import type { A } from './b';\nexport interface B {}\nfunction f(a: A): void {}"],
  [
    'a.py',
    '__version__ = "1.0"\ndef f(a):\n    pass',
    '__version__ = "1.1"\ndef f(a: int) -> None:\n    """Why."""\n    pass',
  ],
  ['a.rs', 'fn f() {}', '/// Why.\nfn f() {}\n#[cfg(test)]\nmod tests { fn t() {} }'],
  ['pkg/__init__.py', undefined, ''],
  ['a.py', 'VERSION = (1, 9, 0)  # why\r\n', 'VERSION = (2, 0, 0)  # why\r\n'],
  ['a.go', 'package a\nconst libraryVersion = "v1.9.0"', 'package a\nconst libraryVersion = "v1.10.0"'],
  ['a.rs', 'pub const VERSION: &str = "1.9";', 'pub const VERSION: &str = "2.0";'],
  ['a.h', '#define JAR_VERSION "1.9.0"', '#define JAR_VERSION "2.0.0"'],
  ['a.json', '{\n  "version": "1.9.0",\n}', '{\n  "version": "2.0.0",\n}'],
  ['a.cs', 'f(); // one', 'f(); // two'],
  ['conf.yaml', 'a: 1', '# Why.\na: 1 # how\n'],
  ['up.sql', 'SELECT 1;', '-- Why.\nSELECT 1;'],
])('counts no behaviour in this change to %s', async (file, before, after) => {
  expect(await variantsOf(material({ reference: { [file]: [before, after] } }))).toEqual([]);
});

it.each([
  ['a.js', 'const rate = 0.5;', 'const rate = 0.75;'],
  ['a.py', 'conversion = 2.54', 'conversion = 3.14'],
  ['a.py', 'inversion = "1.2.3"', 'inversion = "3.2.1"'],
  ['a.py', 'rate = 2.54  # since version 2', 'rate = 3.14  # since version 2'],
  ['a.py', 'if version >= (3, 8): f()', 'if version >= (3, 9): f()'],
  ['a.py', 'MIN_VERSION = "1.2.0"', 'MIN_VERSION = "1.3.0"'],
  ['a.js', 'const tlsVersion = 1.2;', 'const tlsVersion = 1.3;'],
  ['a.js', "check(version, '>=1.2.0');", "check(version, '>=2.0.0');"],
  ['a.js', "const day = '1.2.2020';", "const day = '2.2.2020';"],
  ['a.rb', 'price(version, 2.5)', 'price(version, 3.5)'],
  ['a.py', 'if a:\n    b()\nc()\n', 'if a:\n    b()\n    c()\n'],
  ['pkg/__init__.py', '', 'from .a import b\n'],
  ['conf.yaml', 'a: 1', 'a: 2'],
])('counts this change to %s', async (file, before, after) => {
  expect(await variantsOf(material({ reference: { [file]: [before, after] } }))).toContainEqual(
    expect.objectContaining({ required: true }),
  );
});

describe.each([
  ['a.ts', 'function f(n: number): number {\n  if (n > 1) { g(); }\n  return n;\n}\n', 'return undefined as never'],
  ['a.py', 'def f(n):\n    if n > 1:\n        g()\n    return n\n', 'return None'],
  ['a.go', 'package a\nfunc f(n int) int {\n\tif n > 1 {\n\t\tg()\n\t}\n\treturn n\n}\n', 'panic(0)'],
  ['a.rs', 'fn f(n: u8) -> u8 {\n    if n > 1 { g(); }\n    n\n}\n', 'panic!()'],
  ['A.java', 'class A {\n  int f(int n) {\n    if (n > 1) g();\n    return n;\n  }\n}\n', 'throw new Error()'],
])('a new %s', (file, code, exit) => {
  it('has its function emptied, its branch skipped, its call removed and its bounds moved, and still parses', async () => {
    const variants = (await variantsOf(material({ reference: { [file]: code } }))).slice(1);
    expect(await Promise.all(variants.map(isWorthTrying))).toEqual([true, true, true, true, true]);
    const expected = [exit, 'n >= 1', 'n > 2', '(n > 1)'].map((part) => expect.stringContaining(part));
    expect(variants.map(textOf)).toEqual([...expected, expect.not.stringContaining('g()')]);
  });
});

it('gives back the old text when every block is undone', () => {
  const text = fc.array(fc.constantFrom('a\n', 'b\n', 'c\r\n', '\n', 'é')).map((lines) => lines.join(''));
  fc.assert(
    fc.property(text, text, (before, after) => applyEdits(after, blocksOf({ before, after }).map(undo)) === before),
  );
});
