import { describe, expect, it } from 'vitest';
import { checkClarity } from '../../src/audit/clarity/check.ts';
import { material } from './material.ts';

const findings = async (parts) => (await checkClarity(material(parts))).findings;
const faults = async (parts) =>
  (await findings(parts)).filter(({ severity }) => severity === 'fault').map((one) => one.identifier ?? one.file);

// Each: what the tests rely on, the reference, and the test.
const RELIANCES = [
  ['parseList', 'a.js', 'export function parseList() {}', 'a.test.js', "import { parseList } from './a.js';"],
  ['parseList', 'a.js', 'module.exports = { parseList };', 'a.test.js', "const { parseList } = require('./a');"],
  ['shout', 'a.js', 'exports.shout = () => {};', 'a.test.js', "require('./a').shout();"],
  ['timeout', 'a.js', 'function f({ timeout }) {}', 'a.test.js', 'f({ timeout: 1 });'],
  ['maxAge', 'a.ts', 'const f = (options) => options.maxAge;', 'a.test.ts', 'f({ maxAge: 1 });'],
  ['total', 'a.js', 'const f = () => ({ total });', 'a.test.js', 'assert.equal(f().total, 1);'],
  ['strict', 'a.py', 'def f(x, strict=False): pass', 'test_a.py', 'f(1, strict=True)'],
  ['Conflict', 'a.py', 'class Conflict(Exception): pass', 'test_a.py', 'from a import Conflict'],
  ['Median', 'a.go', 'package a\nfunc Median() int { return 0 }', 'a_test.go', 'package a\nfunc TestA() { Median() }'],
  ['due_at', 'a.go', 'package a\ntype T struct { D int `json:"due_at"` }', 'test_a.py', 'assert body["due_at"]'],
  ['maxAge', 'a.go', 'package a\nconst maxAge = 1', 'a_test.go', 'package a\nfunc TestA() { wait(maxAge) }'],
  ['is_pre', 'src/a.rs', 'impl V { pub fn is_pre(&self) {} }', 'tests/a.rs', 'fn t() { assert!(v.is_pre()); }'],
  ['renderAll', 'A.java', 'class A { void renderAll() {} }', 'test/T.java', 'class T { void t() { a.renderAll(); } }'],
  ['closed_at', 'up.sql', 'ALTER TABLE t ADD COLUMN closed_at text;', 'test_a.py', 'q("select closed_at from t")'],
  ['parse_list', 'a.c', 'int parse_list(char *s) {}', 'test/t.c', 'assert(parse_list("a"));'],
  [
    'is already shipped',
    'a.js',
    'throw Error(`${id} is already shipped`);',
    'a.test.js',
    "throws(f, '7 is already shipped');",
  ],
  ['too many', 'a.js', "throw Error('too many open files');", 'a.test.js', 'assert.throws(f, /too many/);'],
  [
    'bad port',
    'a.go',
    'package a\nvar e = fmt.Errorf("bad port %d", p)',
    'a_test.go',
    'package a\nvar w = "bad port 7"',
  ],
  ['X-Trace', 'a.js', "set('X-Trace', id);", 'a.test.js', "get('X-Trace');"],
  ['/orders/{}/void', 'a.js', "app.post('/orders/:id/void', f);", 'a.test.js', "post('/orders/o1/void');"],
  ['409', 'a.js', 'reply(409);', 'a.test.js', 'assert.equal(reply.status, 409);'],
  ['412', 'a.js', 'if (reply.status === 412) retry();', 'a.test.js', 'update(refusing(412));'],
  ['moved', 'a.py', 'print("moved", count)', 'test_a.py', 'assert out == "moved 2"'],
  ['src/jar.js', 'src/jar.js', 'export default 1;', 'test/a.js', "import j from '../src/jar.js';"],
];

describe.each(RELIANCES)('%s, in %s', (identifier, file, code, testFile, test) => {
  const isModule = identifier === file;
  const parts = {
    reference: { [file]: isModule ? code : ['', code] },
    tests: { [testFile]: test },
    base: "get('/orders')",
  };

  it('is a fault unless the task or the base code has it', async () => {
    expect(await faults(parts)).toEqual([identifier]);
    expect(await findings({ ...parts, task: `Add \`${identifier}\`.` })).toEqual([]);
    const known = { ...parts, base: `${parts.base}\n${isModule ? '../src/jar.js' : identifier}` };
    expect(await faults(known)).toEqual([]);
    expect(await findings({ ...known, task: 'Make it work, or fail.' })).toEqual([]);
  });
});

it('passes over what the test and the reference share by chance', async () => {
  const code = `// helperName
    function helper(rows) { const page = rows.filter(Boolean); if (!page.length) throw new RangeError('no rows at all');
      return fetch(url, { method: 'POST', body: page.toString('utf8') }); }`;
  const test = `test('no rows at all', () => { const page = helper2(); const helper = 1; // helperName
    assert.throws(f, RangeError); assert.equal(page.filter(Boolean).length, helper); fetch(u, { method: 'POST', body: read('utf8') }); });`;
  const found = await findings({ reference: { 'a.js': ['', code] }, tests: { 'a.test.js': test } });
  expect(found).toMatchObject([{ kind: 'unstated-error', severity: 'note' }]);
});

it('takes no path of a relative import for a value', async () => {
  const reference = { 'lib/wire.rb': 'require_relative "wire/html/document"\n' };
  const tests = { 'test/test_wire.rb': 'assert_equal "Wire::HTML::Document", parsed.class.name\n' };
  expect(await faults({ reference, tests })).toEqual([]);
});

it('notes a new error that a test expects, in a task that speaks of no failure', async () => {
  const old = 'if (!root) throw new TypeError(a);';
  const parts = {
    reference: { 'a.js': [old, `${old}\nif (!isCallable(hook)) throw new TypeError(b);`] },
    tests: { 'a.test.js': 'assert.throws(() => serve(3));' },
  };
  expect(await findings({ ...parts, task: 'Take a hook.' })).toMatchObject([
    { kind: 'unstated-error', identifier: 'TypeError' },
  ]);
  expect(await findings({ ...parts, task: 'Take a hook, and refuse anything else.' })).toEqual([]);
});

it('accepts a message that the task wraps, or gives with a placeholder', async () => {
  const parts = {
    reference: { 'a.py': ['', 'raise E("limit must be positive")'] },
    tests: { 'test_a.py': 'check("limit must be positive")' },
  };
  expect(await faults({ ...parts, task: 'Raise `limit must\n  be positive`.' })).toEqual([]);
  expect(await faults({ ...parts, task: 'Raise `<name> must be positive`.' })).toEqual([]);
  expect(await faults({ ...parts, task: 'Refuse a negative limit.' })).toEqual(['limit must be positive']);
});

it.each([
  ['pageSize', 'Add --page-size.', 'fault'],
  ['etag', 'Send an ETag.', 'note'],
])('weighs %s against the task "%s" as a %s', async (name, task, severity) => {
  const parts = { task, reference: { 'a.js': ['', `f({ ${name} });`] }, tests: { 'a.test.js': `g().${name};` } };
  expect(await findings(parts)).toMatchObject([{ severity, text: expect.stringContaining('The task has only') }]);
});

describe('a task that gives the solution away', () => {
  const body = 'const parts = text.split(";");\n  return parts.map((part) => part.trim());';
  const reference = { 'a.js': ['', `export function parseList(text, separator = ';') {\n  ${body}\n}\n`] };

  it('is found however the code is laid out', async () => {
    const task = `Try:\n> ${body.replaceAll('"', "'").replaceAll(';\n', '\n> ')}`;
    expect(await findings({ reference, task })).toMatchObject([
      { kind: 'pasted-solution', severity: 'fault', file: 'a.js' },
    ]);
  });

  it('is not one that gives a signature and an example', async () => {
    const task = "```js\nexport function parseList(text, separator = ';') {\n}\nparseList('a; b') // ['a', 'b']\n```";
    expect(await findings({ reference, task })).toEqual([]);
  });

  it.each([
    ['See https://example.com/acme/lib/pull/12.', ['fault']],
    ['[this](https://example.com/acme/lib/-/merge_requests/3)', ['fault']],
    ['Port acme/lib#12.', ['fault']],
    ['The fix is in commit 4f9a2c1.', ['fault']],
    ['It broke in https://example.com/acme/lib/commit/4f9a2c1.', ['note']],
    ['Compare https://example.com/other/thing/pull/9.', ['note']],
    ['Start at https://example.com/acme/lib/commit/abc1234.', []],
    ['Reported in https://example.com/acme/lib/issues/4, on order #7.', []],
  ])('by a link: %s', async (task, severities) => {
    expect((await findings({ task })).map(({ severity }) => severity)).toEqual(severities);
  });
});

it('fails an empty task', async () => {
  expect(await faults({ task: '\n' })).toEqual(['task.md']);
});

it('notes a class of error that only the tests insist on', async () => {
  const parts = {
    reference: { 'a.py': ['def f(): raise RuntimeError()', 'def f(): raise TypeError()'] },
    tests: { 'test_a.py': 'with pytest.raises(TypeError): f()' },
  };
  expect(await findings(parts)).toMatchObject([{ identifier: 'TypeError', severity: 'note' }]);
  expect(await findings({ ...parts, task: 'Raise a `TypeError`.' })).toEqual([]);
});

it('notes a sibling that already holds the solution, unless the reference moves it from there', async () => {
  const code = ['first', 'second', 'third', 'fourth'].map((name) => `const ${name} = parse(input.${name});\n`).join('');
  const visible = [{ repo: 'app', file: 'docs/wire.md', text: code }];
  const copied = material({ reference: { 'wire.js': code }, visible });
  expect((await checkClarity(copied)).findings).toMatchObject([{ kind: 'solution-in-sibling', file: 'docs/wire.md' }]);
  copied.reference.push({ ...visible[0], before: code, after: '' });
  expect((await checkClarity(copied)).findings).toEqual([]);
});
