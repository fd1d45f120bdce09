import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeHelpers } from '../../../src/languages/javascript/ecosystem/helpers.ts';
import { parseReports } from '../../../src/suites/parse.ts';
import { changed, planned } from '../../build/support.ts';
import { folder } from '../../support/files.ts';

/** Runs the inferred suite with the real runner, which this project has installed. Gives each test's status. */
async function outcomes(manifest, tests, files = {}) {
  const repo = changed(
    'acme/app',
    { 'package.json': { name: 'app', ...manifest }, ...files },
    { 'index.js': '', ...tests },
  );
  const [suite, ...others] = (await planned([repo])).manifest.suites;
  expect(others).toEqual([]);
  symlinkSync(path.resolve('node_modules'), path.join(repo.url, 'node_modules'));
  const [workspace, reports] = [folder(), folder()];
  const env = { PATH: process.env.PATH, HOME: workspace, TMPDIR: workspace, WORKSPACE: workspace, REPORT: reports };
  spawnSync('sh', ['-c', `${writeHelpers(['run-tests', 'mocha-reporter'])}\n${suite.run}`], { cwd: repo.url, env });
  const written = readdirSync(reports, { recursive: true })
    .filter((name) => statSync(path.join(reports, name)).isFile())
    .map((name) => ({ name, text: readFileSync(path.join(reports, name), 'utf8') }));
  const parsed = await parseReports(suite.format, written, { suite: 'app', dir: repo.url, workspace: repo.url });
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

test('mocha keeps the results before a crash, runs the files after it, and ignores those that its settings add', async () => {
  const tests = {
    'test/a.js': "it('passes', () => {}); it('exits', () => process.exit(0));",
    'test/b.js': `${FAILS_THEN_PASSES}setInterval(() => {}, 1000);`,
  };
  const files = { '.mocharc.json': { spec: 'other/*.js', bail: true }, 'other/broken.js': 'throw 1' };
  expect(await outcomes({ devDependencies: { mocha: '^11' } }, tests, files)).toEqual({
    'test/a.js::passes': 'passed',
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

test('jest reports tests that lie beside the source', async () => {
  expect(
    await outcomes({ scripts: { test: 'jest --coverage --bail' } }, { 'src/a.test.js': FAILS_THEN_PASSES }),
  ).toEqual({
    'src/a.test.js::fails': 'failed',
    'src/a.test.js::passes': 'passed',
  });
});

test('vitest runs once, although the script would watch', async () => {
  const tests = { 'src/a.test.ts': `import { it } from 'vitest';\n${FAILS_THEN_PASSES}` };
  expect(await outcomes({ scripts: { test: 'vitest --watch' } }, tests)).toEqual({
    'src/a.test.ts::fails': 'failed',
    'src/a.test.ts::passes': 'passed',
  });
});

test('a plain script counts as one test', async () => {
  const tests = { 'test/a.test.js': "require('node:assert')(false);", 'test/b.test.js': "console.log('not ok 7');" };
  expect(await outcomes({}, tests)).toEqual({
    'test/a.test.js::exits with 0': 'failed',
    'test/b.test.js::exits with 0': 'passed',
  });
});
