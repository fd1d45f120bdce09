import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { reliancesOf } from '../../src/analysis/reliances/index.ts';
import { statesName, statesNumber, statesText } from '../../src/analysis/stated.ts';
import { clarityOf } from '../../src/audit/audit.ts';
import { applyEdits } from '../../src/audit/blocks.ts';
import { sourcesOf } from '../../src/audit/clarity/check.ts';
import { probesOf } from '../../src/audit/clarity/probes/index.ts';
import { search } from '../../src/audit/clarity/probes/search.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { candidatesFile, changed, nodeTest } from '../build/support.ts';
import { lockstep } from '../support/command.ts';
import { folder } from '../support/files.ts';
import { executor, instanceFolder, LOCAL } from '../support/instance.ts';
import { material } from './material.ts';

describe('what a task states', () => {
  test.each([
    'The error has `rows`.',
    'It has a rows property.',
    'in a field named rows, as a number',
    'The attributes file, rows and cause are set.',
    'The rows and cause fields are set.',
    'Callers read error.rows to learn it.',
    'It gives { rows: 2 } back.',
    'For example:\n\n    load(rows=2)\n',
    'Add a --rows switch.',
    'A new command, `python3 -m jar rows`, lists them.',
  ])('a plain word is a name in: %s', (task) => expect(statesName(task, 'rows')).toBe(true));

  test.each([
    'Say how many rows were skipped.',
    'Skip bad rows. Count them (rows that are empty too).',
    'It fails with "too many rows".',
    'Call `skipRows`.',
  ])('and only a word in: %s', (task) => expect(statesName(task, 'rows')).toBe(false));

  test('a format needs its punctuation, a message only its words, and a number may be in other units', () => {
    expect(statesText('It prints as `<Ping data:7>`.', '<Ping data:')).toBe(true);
    expect(statesText('It prints JSON with the fields `line` and `column`.', ',"column":')).toBe(true);
    expect(statesText('A `Ping` shows its data.', '<Ping data:')).toBe(false);
    expect(statesText('Fail with "Limit must be\npositive."', 'limit must be positive')).toBe(true);
    expect(
      [30_000, 3, 429, 31].map((value) => statesNumber('After 30 s or three tries: Too Many Requests', value)),
    ).toEqual([true, true, true, false]);
  });
});

describe('what is altered', () => {
  async function altered(given) {
    const read = material(given);
    const sources = await sourcesOf(read);
    const probes = await probesOf(read, sources, reliancesOf(sources.reference, sources.tests));
    return Object.fromEntries(
      probes.map(({ identifier, alterations: [{ reference }] }) => [
        identifier,
        applyEdits(reference[0].source.text, reference).trim().split('\n').at(-1),
      ]),
    );
  }

  test.each([
    [
      'a key, and not the variable of its name',
      { 'a.js': ['function f(rows) {\n return 1; }\n', 'function f(rows) {\n return { rows }; }\n'] },
      { 'a.test.js': 'equal(f(1).rows, 1);\n' },
      { rows: ' return { rowq: rows }; }' },
    ],
    [
      'a new member, and not an old one of its name',
      { 'a.js': ['log(table.rows);\n', 'log(table.rows);\nerror.rows = table.rows;\n'] },
      { 'a.test.js': 'equal(caught.rows, 1);\n' },
      { rows: 'error.rowq = table.rows;' },
    ],
    [
      'a keyword, and the text of a repr',
      { 'a.py': ['def f(a):\n  return a\n', 'def f(a, wide=False):\n  return f"<Jar size={a}>" if wide else a\n'] },
      { 'test_a.py': 'assert f(1, wide=True) == "<Jar size=1>"\n' },
      {
        wide: '  return f"<Jar size={a}>" if widq else a',
        '<Jar size=': '  return f"<Jar sizq={a}>" if wide else a',
      },
    ],
    [
      'a field and a limit in Go',
      { 'a.go': 'package a\ntype Jar struct { Size int }\nvar _ = Jar{Size: 64}\n' },
      { 'a_test.go': 'package a\nvar _ = got.Size == 64\n' },
      { Size: 'var _ = Jar{Sizq: 64}', 64: 'var _ = Jar{Size: 65}' },
    ],
    [
      'a message in Rust',
      { 'src/a.rs': ['fn f() {}\n', 'fn f() { panic!("the jar is full") }\n'] },
      { 'tests/a.rs': '#[should_panic(expected = "jar is full")]\nfn t() {}\n' },
      { 'jar is full': 'fn f() { panic!("the jar is fulq") }' },
    ],
    [
      'a separator in Java',
      { 'A.java': ['class A { String f() { return a; } }\n', 'class A { String f() { return a + "|" + b; } }\n'] },
      { 'ATest.java': 'class ATest { void t() { assertEquals("x|1", f()); } }\n' },
      { '|': 'class A { String f() { return a + "~" + b; } }' },
    ],
    [
      'text that a snapshot holds',
      { 'a.js': ['out(x);\n', 'out(`<p class="alert-title">${x}`);\n'] },
      { 'test/fixtures/alert.html': '<p class="alert-title">Note\n' },
      { '<p class="alert-title">': 'out(`<p clasq="alert-title">${x}`);' },
    ],
  ])('%s', async (_, reference, tests, expected) => {
    expect(await altered({ reference, tests })).toEqual(expected);
    const task = Object.keys(expected).map((text) => `\`${text}\``);
    expect(await altered({ reference, tests, task: `Use ${task.join(' and ')}.` })).toEqual({});
  });

  test.each([
    [
      'is only moved',
      'function a() {\n return { start: 0 };\n}\n',
      'const a = b;\nfunction b(n) {\n n++;\n n++;\n return Object({ end: 1,\n start: n });\n}\n',
    ],
    ['is only read', 'save({ start: 0 });\n', 'save({ start: 0 });\nfunction b(old) { return old.start; }\n'],
  ])('but not a key that %s', async (_, before, after) => {
    const tests = { 'a.test.js': 'equal(b({ start: 1 }).start, 1);\n' };
    expect(await altered({ reference: { 'a.js': [before, after] }, tests })).toEqual({});
    expect(Object.keys(await altered({ reference: { 'a.js': ['', after] }, tests }))).toEqual(['start']);
  });

  test.each([
    [
      'A.php',
      '<?php class A extends B { function fill() { MARK } }',
      'parent::fill();',
      'ATest.php',
      '<?php $a->fill();',
    ],
    ['a.py', 'class A(B):\n  def fill(self):\n    1; MARK\n', 'super().fill()', 'test_a.py', 'assert a.fill()\n'],
    ['A.java', 'class A extends B { MARK void fill() {} }', '@Override', 'ATest.java', 'class T { int t = a.fill(); }'],
  ])('nor a method of the base that %s overrides', async (file, code, mark, testFile, text) => {
    const given = (mark) => ({ reference: { [file]: code.replace('MARK', mark) }, tests: { [testFile]: text } });
    expect(await altered({ ...given(mark), base: 'fill' })).toEqual({});
    expect(Object.keys(await altered({ ...given(''), base: 'fill' }))).toEqual(['fill']);
  });
});

test('halving finds just what is needed, and never blames what breaks the reference', async () => {
  const nature = fc.constantFrom('free', 'free', 'free', 'needed', 'fixed');
  await fc.assert(
    fc.asyncProperty(fc.array(nature, { minLength: 1, maxLength: 20 }), fc.boolean(), async (natures, isTelling) => {
      const probes = natures.map((is, at) => ({ identifier: `n${at}`, altered: `q${at}`, alterations: [{ is, at }] }));
      const failing = (tried, kinds) =>
        new Map(tried.filter(({ is }) => kinds.includes(is)).map(({ at }) => [`t${at}`, isTelling ? `no n${at}` : '']));
      const trials = {
        plain: async (tried) => failing(tried, ['needed', 'fixed']),
        agreeing: async (tried) => failing([tried], ['fixed']),
      };
      const { outcomes, evaluations } = await search(probes, trials, 1000, () => false);
      expect([...outcomes.values()].map(({ is }) => is)).toEqual(natures);
      const bound = natures.filter((is) => is !== 'free').length * (2 * Math.ceil(Math.log2(natures.length)) + 1);
      expect(evaluations).toBeLessThanOrEqual(1 + bound);
      const short = await search(probes, trials, 1, () => false);
      for (const [at, { is }] of [...short.outcomes.values()].entries()) expect([natures[at], 'untried']).toContain(is);
    }),
    { seed: 16, numRuns: 200 },
  );
});

const PARSE = 'exports.parse = (rows) => {\n  return rows.filter(Boolean);\n};\n';
const STRICT = `exports.parse = (rows) => {
  const count = rows.filter((row) => !row).length;
  if (count > 0) throw Object.assign(new Error('bad'), { rows: count, spare: 1 });
  return rows.filter(Boolean);
};
`;
const LOAD = "exports.load = (rows) => require('../lib').parse(rows);\n";
const CATCHING = `exports.load = (rows) => {
  try { return require('../lib').parse(rows); } catch (error) { return { error, skipped: error.rows }; }
};
`;
const EXPECTS = "const { error, spare } = require('..').load(['a', '']); assert.equal(error.rows, 1);";

test('a property that the task has only as a word is found by renaming it in both repositories', async () => {
  const dir = instanceFolder({
    repos: ['app', 'lib'],
    changed: [],
    manifest: {
      suites: [{ name: 'app', dir: 'app', run: 'node --test --test-reporter tap >"$REPORT"', format: 'tap' }],
    },
    files: {
      'task.md': 'Empty rows make `parse` throw. `load` gives the `error`, which tells how many rows were empty.\n',
      'repos/lib/index.js': PARSE,
      'repos/app/index.js': LOAD,
      'solution/lib/index.js': STRICT,
      'solution/app/index.js': CATCHING,
      'tests/app/test/load.test.js': nodeTest('counts empty rows', EXPECTS),
    },
  });
  await lockstep(['verify', dir, '--repeat', '1', ...LOCAL]);
  const { json } = await lockstep(['audit', dir, '--pieces', '1', '--mutations', '0', '--json', ...LOCAL]);
  const { clarity } = json.instances[0];
  expect(clarity.ok).toBe(false);
  const faults = clarity.findings.filter(({ severity }) => severity === 'fault');
  expect(faults).toMatchObject([
    {
      kind: 'unstated-name',
      identifier: 'rows',
      file: 'test/load.test.js',
      test: expect.stringContaining('counts empty'),
    },
  ]);
  const read = await lockstep(['audit', dir, '--only', 'clarity', '--json', ...LOCAL]);
  expect(read.json.instances[0].clarity).toEqual(clarity);

  const instance = await loadInstance(dir);
  const stated = await clarityOf({ ...instance, task: `${instance.task}That is its rows property.` }, executor(), {});
  expect(stated.findings.filter(({ severity }) => severity === 'fault')).toEqual([]);
});

test('--only clarity starts no setup', async () => {
  const dir = instanceFolder({ manifest: { environment: { setup: 'exit 9' } } });
  const { status, json } = await lockstep(['audit', dir, '--only', 'clarity', '--json', ...LOCAL]);
  expect([status, json.instances[0].clarity.ok]).toEqual([0, true]);
  expect(existsSync(path.join(dir, 'verification.json'))).toBe(false);
});

test('build states what running the tests shows them to need, and drops what it does not', async () => {
  const manifest = { name: 'lib', version: '1.0.0', scripts: { test: 'node --test' } };
  const expects = "try { require('..').parse(['a', '']); } catch (e) { e.spare; return assert.equal(e.rows, 1); }";
  const repo = changed(
    'acme/lib',
    { 'package.json': manifest, 'index.js': PARSE },
    {
      'index.js': STRICT,
      'test/parse.test.js': nodeTest('counts', `${expects} assert.fail();`),
      // Under another name in each run, so that it seems to fail whatever is altered.
      'test/clock.test.js': "require('node:test')('at ' + process.hrtime.bigint(), () => {});",
    },
    { message: 'Refuse empty rows' },
  );
  const taskWith = async (...flags) => {
    const out = folder();
    await lockstep(['build', candidatesFile({ id: 'strict', repos: [repo] }), '--out', out, ...flags, ...LOCAL]);
    return readFileSync(path.join(out, 'strict/task.md'), 'utf8');
  };
  const [read, run] = [await taskWith('--no-probe'), await taskWith()];
  expect([read, run].map((task) => [task.includes('`rows`'), task.includes('`spare`')])).toEqual([
    [false, true],
    [true, false],
  ]);
});
