import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stepsOf } from '../../../src/languages/javascript/ecosystem/scripts.ts';
import { changed, inferred, nodeTest } from '../../build/support.ts';

const A_TEST = { 'test/new.js': "it('works', () => {});" };
const MOCHA = { name: 'app', devDependencies: { mocha: '^8' } };

function planFor(before, after = {}, { date, ...options } = {}) {
  const repo = changed(
    'acme/app',
    { 'package.json': MOCHA, ...before },
    { 'lib/a.js': 'new', ...A_TEST, ...after },
    { date },
  );
  return inferred(repo, options);
}

const filesOf = ({ suites }) => suites.flatMap(({ run }) => run.split(' \\\n  ').slice(1));

describe('scripts', () => {
  const texts = (scripts) => stepsOf({ scripts }, 'build').map(({ text }) => text);

  test('are spelled out through npm, yarn, pnpm and npm-run-all, with their hooks', () => {
    const scripts = {
      prebuild: 'rimraf "a && b"',
      build: 'npm run one && yarn two; cross-env MODE=x pnpm run one && run-s part:*',
      one: 'tsc',
      two: 'npm run build',
      'part:a': 'a || b',
      'part:b': '(cd b && make)',
    };
    expect(texts(scripts)).toEqual(['rimraf "a && b"', 'tsc', 'MODE=x tsc', 'a || b', '(cd b && make)']);
  });

  test('that pass arguments on, or hold a loop, are left whole', () => {
    expect(texts({ build: 'npm run one -- --fast', one: 'tsc' })).toEqual(['npm run one -- --fast']);
    expect(texts({ build: 'for x in a b; do make $x; done' })).toEqual(['for x in a b; do make $x; done']);
  });

  test('of any text can be read', () => {
    const word = fc.constantFrom(
      'npm',
      'run',
      'run-s',
      'build',
      'other',
      '&&',
      ';',
      '"',
      "'",
      '(',
      ')',
      '${',
      '*',
      '!',
      '\\',
      '""',
    );
    const script = fc.array(word).map((words) => words.join(' '));
    fc.assert(fc.property(script, script, (build, other) => texts({ build, other }).every((text) => text !== '')));
  });
});

test.each([
  ['the long-term release of the time', '2022-06-01', {}, 'node:16'],
  [
    'no later than its CI tests',
    '2022-06-01',
    { '.github/workflows/ci.yml': 'node-version: [12.x, 14.x]\nuses: x@v20' },
    'node:14',
  ],
  ['not held back by a stale list', '2024-06-01', { '.travis.yml': 'node_js:\n  - "8"\n  - 10' }, 'node:18'],
  [
    'no earlier than engines allows',
    '2022-06-01',
    { 'package.json': { ...MOCHA, engines: { node: '>=17' } } },
    'node:18',
  ],
  ['one that takes a reporter, for node:test', '2022-06-01', { 'test/a.js': nodeTest('a', '') }, 'node:20'],
  ['14 for anything older', '2015-01-01', {}, 'node:14'],
])('Node is %s', async (_, day, files, image) => {
  expect((await planFor(files, {}, { date: `${day}T00:00:00Z` })).environment.image).toBe(image);
});

describe('the tests', () => {
  const tests = {
    'lib/b.js': "require('./a')",
    'lib/other.js': '',
    'test/through.js': "require('../lib/b'); it('x', () => {});",
    'test/unrelated.js': "require('../lib/other'); it('x', () => {});",
    'test/reads.js': "it('x', () => read('fixtures/cookies'));",
    'test/helpers/make.js': 'module.exports = 1;',
    'test/types/api.ts': "it('x', () => {});",
  };

  test('are the changed ones, the readers of a changed fixture, and those that reach the changed source', async () => {
    const plan = await planFor(tests, { 'test/fixtures/cookies/one.js': "it('is data', () => {});" });
    expect(filesOf(plan)).toEqual(['test/new.js', 'test/reads.js', 'test/through.js']);
  });

  test('are all of them when that is asked for', async () => {
    const plan = await planFor(tests, {}, { tests: 'all' });
    expect(filesOf(plan)).toEqual(['test/new.js', 'test/reads.js', 'test/through.js', 'test/unrelated.js']);
  });

  test('are cut to the closest when all of them reach the change', async () => {
    const many = [...'abcdefghz'].map((name) => [
      `test/${name}x.js`,
      `require('../lib/a'); it('x', () => ${name}Method());`,
    ]);
    const files = filesOf(await planFor(Object.fromEntries(many), { 'lib/a.js': 'exports.zMethod = 1;' }));
    expect(files).toHaveLength(6);
    expect(files).toContain('test/zx.js');
  });

  test('are run through the entry file that the script names', async () => {
    const before = {
      'package.json': { name: 'app', scripts: { test: 'mocha test/index.js' } },
      'test/index.js': "require('./new');",
    };
    expect(filesOf(await planFor(before))).toEqual(['test/index.js']);
  });

  test('are run from the output of tsc where nothing loads TypeScript', async () => {
    const before = {
      'package.json': { name: 'app', main: 'build/src/index.js', scripts: { test: 'tsc && mocha build/test' } },
      'tsconfig.json': '{ // comment\n "compilerOptions": {\n "outDir": "build" } }',
      'src/index.ts': '',
    };
    const plan = await planFor(before, { 'test/new.js': '', 'test/a.test.ts': "it('x', () => {});" });
    expect(filesOf(plan)).toContain('build/test/a.test.js');
  });
});

describe('a build', () => {
  const buildOf = async (manifest, after) =>
    (await planFor({ 'package.json': { ...MOCHA, ...manifest } }, after)).builds.app;

  test('is left out when the entry point is source', async () => {
    expect(await buildOf({ main: 'lib/a', scripts: { build: 'tsc' } })).toBeUndefined();
  });

  test('clears old output, skips checks, and accepts a tsc that reports errors but writes', async () => {
    const build = await buildOf({
      exports: { '.': { require: './dist/a.js' } },
      scripts: { build: 'xo && tsc && tsd' },
    });
    expect(build.split('\n').slice(2)).toEqual(['rm -rf -- dist', 'tsc --skipLibCheck || [ $? = 2 ]', '']);
  });

  test('that the change alters falls back to the old one', async () => {
    const manifest = { main: 'dist/a.js', scripts: { build: 'old' } };
    const build = await buildOf(manifest, { 'package.json': { ...MOCHA, ...manifest, scripts: { build: 'new' } } });
    expect(build).toContain('({ new; }) || ({ old; })');
  });
});

test('a linter is installed only when a test names it', async () => {
  const before = { 'package.json': { name: 'app', devDependencies: { mocha: '8', eslint: '7', prettier: '2' } } };
  const { setup } = (await planFor(before, { 'test/new.js': "require('eslint'); it('x', () => {});" })).environment;
  expect(setup).toContain('"drop":["prettier"]');
});

test.for([
  ['mocha', '["xo","nyc"]'],
  ['xo && nyc mocha', '["xo","nyc"]'],
  ['nyc mocha && xo', '["xo"]'],
])('a coverage tool is installed only where `npm test` gets to it: %s', async ([script, dropped]) => {
  const manifest = { name: 'app', scripts: { test: script }, devDependencies: { mocha: '8', nyc: '15', xo: '1' } };
  const { setup } = (await planFor({ 'package.json': manifest }, A_TEST)).environment;
  expect(setup).toContain(`"drop":${dropped}`);
});
