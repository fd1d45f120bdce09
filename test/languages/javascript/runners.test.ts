import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeHelpers } from '../../../src/languages/javascript/ecosystem/helpers.ts';
import { parseReports } from '../../../src/suites/parse.ts';
import { changed, inferred } from '../../build/support.ts';
import { folder } from '../../support/files.ts';
import { HANG_LIMITS } from '../support.ts';

/** Runs the inferred suite with the real runner, which this project has installed. Gives each test's status. */
async function outcomes(manifest, tests, files = {}, limits = '') {
  const repo = changed(
    'acme/app',
    { 'package.json': { name: 'app', ...manifest }, ...files },
    { 'index.js': '', ...tests },
  );
  const [suite, ...others] = (await inferred(repo)).suites;
  expect(others).toEqual([]);
  symlinkSync(path.resolve('node_modules'), path.join(repo.url, 'node_modules'));
  const [workspace, reports] = [folder(), folder()];
  const env = { PATH: process.env.PATH, HOME: workspace, TMPDIR: workspace, WORKSPACE: workspace, REPORT: reports };
  env.LOCKSTEP_NODE_REPORTER = path.resolve('assets/node-reporter.mjs');
  const script = `${writeHelpers(['run-tests', 'probe', 'mocha-reporter', 'tap-reporter'])}\n${limits} ${suite.run}`;
  await once(spawn('sh', ['-c', script], { cwd: repo.url, env, stdio: 'ignore' }), 'exit');
  const written = readdirSync(reports, { recursive: true })
    .filter((name) => statSync(path.join(reports, name)).isFile())
    .map((name) => ({ name, text: readFileSync(path.join(reports, name), 'utf8') }));
  const parsed = await parseReports(suite.format, written, { suite: 'app', dir: repo.url, workspace: repo.url });
  expect(parsed.cutShort).toBeUndefined();
  return Object.fromEntries(Object.entries(parsed.tests).map(([id, { status }]) => [id.replace('app::', ''), status]));
}

const FAILS_THEN_PASSES = "it('fails', () => { throw new Error('no'); });\nit('passes', () => {});\n";

test('mocha goes on past lint, a first failure and a file that does not load', async () => {
  const scripts = {
    test: 'eslint . && npm run unit',
    unit: 'MODE=test nyc mocha --bail -R dot -r ./test/setup.js test/*.spec.js',
  };
  const tests = {
    'test/a.spec.js': FAILS_THEN_PASSES,
    'test/broken.spec.js': "require('./missing'); it('is never seen', () => {});",
    'test/c d.spec.js': "it('is set up', () => require('node:assert').equal(global.mode, 'test'));",
  };
  expect(await outcomes({ scripts }, tests, { 'test/setup.js': 'global.mode = process.env.MODE;' })).toEqual({
    'test/a.spec.js::fails': 'failed',
    'test/a.spec.js::passes': 'passed',
    'test/c d.spec.js::is set up': 'passed',
  });
});

test('mocha goes on past a crash, and ignores the files that its settings add', async () => {
  const tests = {
    'test/a.js': "it('passes', () => {}); it('exits', () => process.exit(0)); it('is next', () => {});",
    'test/b.js': `${FAILS_THEN_PASSES}setInterval(() => {}, 1000);`,
  };
  const files = { '.mocharc.json': { spec: 'other/*.js', bail: true }, 'other/broken.js': 'throw 1' };
  expect(await outcomes({ devDependencies: { mocha: '^11' } }, tests, files)).toEqual({
    'test/a.js::passes': 'passed',
    'test/a.js::exits': 'failed',
    'test/a.js::is next': 'passed',
    'test/b.js::fails': 'failed',
    'test/b.js::passes': 'passed',
  });
});

test('tape files are run one at a time', async () => {
  const file = (value) => `require('tape')('works', (t) => { t.ok(${value}); t.end(); });`;
  const tests = { 'test/a.js': file(false), 'test/b.js': file(true) };
  expect(await outcomes({ scripts: { test: 'tape test/*.js | tap-spec' } }, tests)).toEqual({
    'test/a.js::works': 'failed',
    'test/b.js::works': 'passed',
  });
});

test('brittle goes on past a test that throws, and runs the files that its list of them loads', async () => {
  const source = `const test = require('brittle');
test('passes', (t) => { t.plan(1); setImmediate(() => t.pass()); });
test('fails in a subtest', async (t) => { await t.test('inner', (inner) => inner.is(1, 2)); });
test('throws', async () => { throw new Error('no'); });
test.skip('is skipped', (t) => t.fail());
test('passes after that', (t) => t.pass());
test('fails after its end', (t) => { setTimeout(() => t.fail(), 20); });`;
  const all = "import('brittle').then(async ({ test }) => { test.pause(); await import('./a.js'); test.resume(); });";
  const tests = { 'test/a.js': source, 'test/all.js': all };
  expect(await outcomes({ scripts: { test: 'standard && brittle test/all.js' } }, tests)).toEqual({
    'test/a.js::passes': 'passed',
    'test/a.js::fails in a subtest': 'failed',
    'test/a.js::throws': 'failed',
    'test/a.js::is skipped': 'skipped',
    'test/a.js::passes after that': 'passed',
    'test/a.js::fails after its end': 'failed',
  });
});

test.for([
  ['test/b.js', ['test/b.js::works']],
  ['test/helper.js', ['test/a.js::works', 'test/b.js::works']],
])('asked for only %s, it leaves out other files if it knows that one', async ([only, ran]) => {
  const file = "require('tape')('works', (t) => { t.pass(); t.end(); });";
  const tests = { 'test/a.js': file, 'test/b.js': file };
  const found = await outcomes({ scripts: { test: 'tape test/*.js' } }, tests, {}, `LOCKSTEP_ONLY=${only}`);
  expect(Object.keys(found)).toEqual(ran);
});

const BLOCKS = "it('blocks', () => { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); });";

test.for([
  ['jest --coverage --bail', 'src/a.test.js', ''],
  ['vitest --watch', 'src/a.test.ts', "import { it } from 'vitest';"],
])('%s runs tests beside the source once, past one that fails and one that blocks', async ([script, file, head]) => {
  const source = `${head}\n${FAILS_THEN_PASSES}${BLOCKS}\nit('after', () => {});`;
  expect(await outcomes({ scripts: { test: script } }, { [file]: source }, {}, HANG_LIMITS)).toEqual({
    [`${file}::fails`]: 'failed',
    [`${file}::passes`]: 'passed',
    [`${file}::blocks`]: 'failed',
    [`${file}::after`]: 'passed',
  });
});

test('a plain script counts as one test', async () => {
  const tests = { 'test/a.test.js': "require('node:assert')(false);", 'test/b.test.js': "console.log('not ok 7');" };
  expect(await outcomes({}, tests)).toEqual({
    'test/a.test.js::exits with 0': 'failed',
    'test/b.test.js::exits with 0': 'passed',
  });
});

test.for([
  ['mocha', '', ''],
  ['node --test', "const it = require('node:test');", ''],
  ['tape', "const it = require('tape');", 't.pass(); t.end();'],
])('under %s, a test that blocks fails and the others run', async ([runner, head, passing]) => {
  const parameter = passing ? 't' : '';
  const source = `${head}
it('before', (${parameter}) => { ${passing} });
${BLOCKS}
it('after', (${parameter}) => { ${passing} });`;
  expect(await outcomes({ scripts: { test: runner } }, { 'test/a.test.js': source }, {}, HANG_LIMITS)).toEqual({
    'test/a.test.js::before': 'passed',
    'test/a.test.js::blocks': 'failed',
    'test/a.test.js::after': 'passed',
  });
});

test('under node:test, neither a promise that never settles nor a server left open costs another test', async () => {
  const source = `const it = require('node:test');
it('waits', () => new Promise(() => {}));
it('after', () => void setInterval(() => {}, 1000));`;
  expect(await outcomes({ scripts: { test: 'node --test' } }, { 'test/a.test.js': source }, {}, HANG_LIMITS)).toEqual({
    'test/a.test.js::waits': 'failed',
    'test/a.test.js::after': 'passed',
  });
});
