import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { errorLine } from '../../src/suites/error-line.ts';
import { UNFINISHED } from '../../src/suites/result.ts';
import { failingOf, isSurelyAdded, skipsOf } from '../../src/verify/failing.ts';
import { decide } from '../../src/verify/verdict.ts';
import { lockstep } from '../support/command.ts';
import { folder } from '../support/files.ts';
import { instanceFolder, LOCAL } from '../support/instance.ts';

const passed = { status: 'passed' };
const run = (tests, suite = {}, builds = []) => ({
  invalidPatches: [],
  builds,
  services: [],
  suites: [{ name: 's', reported: true, exitCode: 0, timedOut: false, log: '', ...suite }],
  tests,
});
const whole = run({ 's::a': passed, 's::b': passed });
const verdictOf = (...repeats) =>
  decide({ kind: 'coordinated', rule: 'lockstep', changed: ['lib', 'app'] }, (patched) =>
    patched.length === 2 ? repeats : [run({})],
  );

describe('a repeat with all patches', () => {
  const stalled = { timedOut: true, exitCode: null, lastTest: 's::a' };
  const failed = { status: 'failed' };

  it.for([
    ['timed out', run({ 's::a': passed }, stalled)],
    ['was cut in the test', run({ 's::a': passed, 's::b': { ...failed, message: UNFINISHED } }, { cutShort: true })],
    ['gave no report', run({}, { reported: false })],
    ['did not load its file', run({ 's::a': passed, 's::file': { ...failed, unreached: true } })],
    ['did not build', run({ 's::a': passed, 's::b': failed }, {}, [{ repo: 'lib', ok: false, log: '' }])],
  ])('that %s leaves a target graded, and says so', ([, spoiled]) => {
    expect(verdictOf(whole, spoiled, whole)).toMatchObject({
      flaky: [],
      tests: { 's::b': { role: 'target' } },
      warnings: expect.arrayContaining([expect.stringMatching(/did not reach.*s::b/)]),
    });
  });

  it('still makes a test flaky that ran and failed before the stall, or whose name comes and goes', () => {
    expect(verdictOf(whole, run({ 's::a': failed }, stalled), whole).flaky).toEqual(['s::a']);
    const named = (name) => run({ ...whole.tests, [name]: passed });
    expect(verdictOf(named('s::1'), run({}, stalled), named('s::2')).flaky).toEqual(['s::1', 's::2']);
  });
});

it.for([
  ['failed', { 's::a::one': { status: 'failed' } }],
  ['compilation', { 's::a': { status: 'failed', unreached: true }, 's::b::one': passed }],
  ['unreached', { 's::a::one': { status: 'skipped' } }],
  ['unreached', { 's::a::first': { status: 'failed', message: UNFINISHED } }],
])('marks a join that rests on: %s', ([join, without]) => {
  const matrix = (patched) => [run(patched.length === 2 ? { 's::a::one': passed } : without)];
  expect(decide({ kind: 'coordinated', rule: 'lockstep', changed: ['lib', 'app'] }, matrix).join).toBe(join);
});

it('marks a join as unreached where its test fails only while a service is down', () => {
  const down = { ...run({ 's::a': { status: 'failed' } }), services: [{ name: 'lib', ok: false, log: '' }] };
  const matrix = (patched) => [patched.length === 2 ? run({ 's::a': passed }) : down];
  expect(decide({ kind: 'coordinated', rule: 'lockstep', changed: ['lib', 'app'] }, matrix).join).toBe('unreached');
});

it.for([
  ['app', 'unreached'],
  ['lib', 'compilation'],
])(
  'where a test of %s runs and fails without lib, and does not compile without app, the join is: %s',
  ([home, join]) => {
    const cells = { 'app,lib': { 's::a::one': passed }, app: { 's::a::one': { status: 'failed' } } };
    const matrix = (patched) => [run(cells[patched.toSorted()] ?? { 's::a': { status: 'failed', unreached: true } })];
    const question = { kind: 'coordinated', rule: 'lockstep', changed: ['lib', 'app'], homes: new Map([['s', home]]) };
    expect(decide(question, matrix).join).toBe(join);
  },
);

it.for([
  ['timed out', 'sleep 600', { testSeconds: 3 }],
  ['stopped', 'exit 0', {}],
])('calls a reference broken whose suite %s before its end, and names the last test', async ([how, end, limits]) => {
  const script = `echo 1..2; grep -q new state && echo ok 1 - first; ${end}`;
  const dir = instanceFolder({ files: { 'tests/lib/test/checks.sh': script }, manifest: { limits } });
  const { json } = await lockstep(['verify', dir, '--repeat', '1', '--json', ...LOCAL]);
  expect(json.instances[0].verdict).toBe('broken-reference');
  expect(json.instances[0].reason).toContain(`the suite checks ${how} before its end; the last test was checks::first`);
});

describe('tests that the change adds, and that fail with all patches', () => {
  it('are counted beside the verdict, with their commonest error', async () => {
    const test = (name, error) => `require('node:test')('${name}', () => { throw new Error('${error}'); });\n`;
    const old = test('old', 'ancient');
    const added = [test('odd', 'unlike'), test('gets', 'ECONNREFUSED :1'), test('puts', 'ECONNREFUSED :2')];
    const dir = instanceFolder({
      files: { 'repos/lib/test/a.test.js': old, 'tests/lib/test/a.test.js': old + added.join('') },
      manifest: { suites: [{ name: 's', dir: 'lib', run: 'node test/a.test.js', format: 'node' }] },
    });
    const { stdout } = await lockstep(['verify', dir, '--repeat', '1', ...LOCAL]);
    expect(stdout).toMatch(
      /no-target-tests[\s\S]*3 tests that the change adds fail.*commonest error: Error: ECONNREFUSED/,
    );
    const { failing } = JSON.parse(readFileSync(`${dir}/verification.json`));
    expect(failing).toMatchObject({ count: 3, all: 4, error: 'Error: ECONNREFUSED :1' });
    const { stderr } = await lockstep(['run', dir, '--agent', 'none', '--out', folder(), ...LOCAL]);
    expect(stderr).toMatch(/Skipping.*ECONNREFUSED/);
  });

  it.for([
    ['s::tests/test_dns.py', true, 'tests/test_dns.py', true],
    ['s::tests/test_other.py', true, 'tests/test_dns.py', false],
    ['s::tests.test_dns.TestIt::test_new[1]', false, 'tests/test_dns.py', true],
    ['s::tests.test_dns.TestIt::test_old[1]', false, 'tests/test_dns.py', false],
    ['s::example.org/m/dns::test_new > sub', false, 'dns/a_test.go', true],
    ['s::example.org/m/dns', true, 'dns/a_test.go', true],
    ['s::example.org/m/other', true, 'dns/a_test.go', false],
    ['s::org.a.DnsTest::made up 7', false, 'src/test/java/org/a/DnsTest.java', true],
  ])('are told from older ones: %s', ([id, unreached, path, expected]) => {
    const files = [{ path, before: 'test_old', added: '+test_new' }];
    expect(failingOf([{ id, unreached, message: '' }], files) !== undefined).toBe(expected);
  });

  it('have their error read from the end of a traceback, and from the start of a stack', () => {
    const traceback = 'collection failure\n  File "a.py", line 1\n    open(x)\ndns.NoResolverConfiguration: no file\n';
    expect(errorLine(traceback)).toBe('dns.NoResolverConfiguration: no file');
    expect(errorLine('a.js:1\n^\nTypeError: x is no function\n    at y')).toBe('TypeError: x is no function');
  });
});

it('announces a changed set of graded tests, and neither pools nor pairs trials across it', async () => {
  const dir = instanceFolder();
  const [first, second] = [folder(), folder()];
  const runInto = (out) => lockstep(['run', dir, '--agent', 'reference', '--out', out, '--json', ...LOCAL]);
  const edit = (change) => {
    const verification = JSON.parse(readFileSync(`${dir}/verification.json`));
    change(verification);
    writeFileSync(`${dir}/verification.json`, JSON.stringify(verification));
  };
  await lockstep(['verify', dir, '--repeat', '1', ...LOCAL]);
  edit(({ tests }) => delete tests['checks::always holds']);
  await runInto(first);
  edit(({ tests }) => Object.assign(tests, { 'checks::elsewhere': tests['checks::both changed'] }));
  edit(({ environment }) => Object.assign(environment, { key: 'of another sandbox' }));
  expect((await runInto(second)).stderr).toContain('No longer graded: checks::elsewhere.');
  expect(JSON.parse(readFileSync(`${dir}/verification.json`)).drift).toEqual({
    dropped: ['checks::elsewhere'],
    added: ['checks::always holds'],
  });

  for (const id of readdirSync(`${first}/trials`)) rmSync(`${first}/trials/${id}/trial.json`);
  expect((await runInto(first)).stderr).toMatch(/keeps those that it began with.*checks::always holds/);

  const { json } = await lockstep(['report', first, second, '--json']);
  expect(json.agents).toHaveLength(2);
  expect(json.notes[0]).toMatch(/example was graded on other tests.*checks::always holds/);
  const compared = await lockstep(['report', '--compare', first, second, '--json']);
  expect(compared.json.comparisons).toMatchObject([{ instances: 0, unpaired: 1 }]);
});

it('takes for a new test that skips only one that the change names, and that runs with no parameters', () => {
  const statuses = { 'old[a]': 'skipped', 'new[a:1]': 'skipped', 'new[b]': 'passed', 'gated[a]': 'skipped' };
  const tests = Object.fromEntries(Object.entries(statuses).map(([name, status]) => [`s::a.py::${name}`, { status }]));
  const files = [{ path: 'a.py', before: 'def old(): pass', added: '+def new(): old()\n+def gated(): pass' }];
  expect(skipsOf([{ tests }]).filter((id) => isSurelyAdded(id, files))).toEqual(['s::a.py::gated[a]']);
  expect(isSurelyAdded('s::test_b.py', [{ path: 'test_b.py', before: '', added: '+skip()' }])).toBe(true);
  expect(isSurelyAdded('s::a.py::gated > old', files)).toBe(false);
});
