import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isRustTest, splitRustFile } from '../../../src/languages/rust/ecosystem/split.ts';
import { graftRustTests, rustTestNames, withoutRustTests } from '../../../src/languages/rust/inline-tests.ts';

const testsOf = (...names) =>
  `\n#[cfg(test)]\nmod tests {\n${names.map((name) => `    #[test]\n    fn ${name}() {}\n`).join('')}}\n`;

const CODE = [
  'use std::{fmt, io};\n',
  "fn brace<'a>(_: &'a str) -> char { '{' }\n",
  'const RAW: &str = r#"" #[cfg(test)] mod no { "#;\n',
  '/* a /* nested } */ #[test] */\nstruct Plain;\n',
  '#[cfg(not(test))]\nfn real() {}\n',
  '#[cfg(any(test, feature = "std"))]\nmod either {}\n',
  '#[cfg(all(unix, not(test)))]\nmod never {}\n',
  "static S: [u8; 1] = if true { [b'\"'] } else { [b'\\''] };\n",
  '/// é 🦀 }\npub const fn after() {}\n',
];
const TESTS = [
  testsOf('one'),
  '#[test]\n#[ignore]\nfn alone() { "}"; }\n',
  '#[cfg(all(unix, test))]\nuse a::{b, c};\n',
  '#[tokio::test]\nasync fn waits() {}\n',
];
const file = fc.shuffledSubarray([...CODE, ...TESTS]);
const only = (pieces, wanted) => pieces.filter((piece) => wanted.includes(piece));

test('exactly the test items are taken out, whatever literals and comments hold', () => {
  fc.assert(
    fc.property(file, (pieces) => {
      const head = '//! Docs.\n#![deny(warnings)]\n';
      expect(withoutRustTests(head + pieces.join(''))).toBe(head + only(pieces, CODE).join(''));
    }),
  );
});

test('the two parts of a split file graft into the code and the tests that the change left', () => {
  fc.assert(
    fc.property(fc.option(file, { nil: undefined }), file, (first, second) => {
      const [before, after] = [first?.join(''), second.join('')];
      const parts = splitRustFile('src/lib.rs', before, after);
      fc.pre(parts !== undefined);
      const whole = graftRustTests({ base: before ?? '', edited: parts.solution, tests: parts.tests });
      expect(withoutRustTests(whole).trim()).toBe(withoutRustTests(after).trim());
      expect(rustTestNames(whole).sort()).toEqual(rustTestNames(after).sort());
      expect(rustTestNames(parts.solution).filter((name) => !before?.includes(name))).toEqual([]);
    }),
  );
});

test('code added beside a new test module is kept, and a submission’s own tests are replaced', () => {
  const base = 'fn old() {}\n';
  const edited = `${base}fn added() {}\n${testsOf('mine')}#[cfg(test)]\nfn helper() {}\n`;

  const whole = graftRustTests({ base, edited, tests: base + testsOf('hidden') });

  expect(whole).toBe(`${base}fn added() {}\n${testsOf('hidden')}#[cfg(test)]\nfn helper() {}\n`);
});

test('hidden tests that change other code are left to a merge by lines', () => {
  expect(graftRustTests({ base: 'fn a() {}\n', edited: '', tests: 'fn b() {}\n' })).toBeUndefined();
});

test('any text at all comes through whole', () => {
  const text = fc.string({ unit: fc.constantFrom(...'{}[]();#!"\'r/*\\\n a🦀') });
  fc.assert(fc.property(text, (source) => withoutRustTests(source) === source));
});

test('a file is a test when its module is declared for tests, whatever it is called', () => {
  const files = { 'src/lib.rs': '#[cfg(test)]\nmod checks;\npub mod test;\n', 'src/checks/mod.rs': 'mod deep;' };
  const snapshot = { text: (name) => files[name] };
  const verdicts = ['src/checks/deep.rs', 'src/test/mod.rs', 'tests/a.rs'].map((name) => isRustTest(name, snapshot));
  expect(verdicts).toEqual([true, false, undefined]);
});
