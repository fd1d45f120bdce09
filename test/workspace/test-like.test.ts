import { expect, it } from 'vitest';
import { separate } from './bench.ts';

const NODE = {
  base: { 'src/index.js': '', 'test/helper/index.js': '', 'test/old.test.js': "require('./helper')" },
  hidden: { 'test/sum.test.js': '' },
  run: 'node --test test/*.test.js',
};

it.for([
  ['src/index.js', "require('../spec/split.js')", 'spec/split.js'],
  ['src/index.js', "import { split } from './test'", 'src/test.js'],
  ['src/index.ts', "export * from './test.js'", 'src/test.ts'],
  ['src/index.js', "require('../test/split.js')", 'test/split.js'],
  ['src/index.js', "read(path.join(__dirname, '..', 'spec', 'schema.json'))", 'spec/schema.json'],
  ['src/index.js', "require('../spec/' + name)", 'spec/split.js'],
  ['package.json', '{"exports": {"./split": "./testing/split.js"}}', 'testing/split.js'],
  ['pkg/a.py', 'from .test_mode import on', 'pkg/test_mode.py'],
  ['pkg/a.py', 'from pkg.test import (\n  split,\n)', 'pkg/test/split.py'],
  ['a.go', 'import (\n\t"example.com/m/spec"\n)', 'spec/split.go'],
  ['src/lib.rs', 'pub mod test;', 'src/test/mod.rs'],
  ['src/main/java/a/A.java', 'import a.test.Split;', 'src/main/java/a/test/Split.java'],
  ['lib/a.rb', "require_relative 'load_test'", 'lib/load_test.rb'],
])('takes a new file with a test-like name only if source loads it: %s %j', async ([file, text, added]) => {
  expect((await separate(NODE, { [file]: text, [added]: 'x' })).setAside).toEqual([]);
  expect((await separate(NODE, { [file]: '{}', [added]: 'x' })).setAside).toEqual([added]);
});

it('takes what such a file loads in turn, and not its tests', async () => {
  const edits = {
    'src/index.js': "require('../spec/a.js')",
    'spec/a.js': "require('./b.js')",
    'spec/b.js': '',
    'spec/a.test.js': "require('./c.js')",
    'spec/c.js': '',
    'src/a-test.js': '',
  };
  expect((await separate(NODE, edits)).setAside).toEqual(['spec/a.test.js', 'spec/c.js', 'src/a-test.js']);
});

it.for([
  ['a test that the suite would run', 'test/new.test.js', NODE.run],
  ['a file where the runner finds its own tests', 'test/split.js', 'npx mocha'],
  ['a file in place of a helper', 'test/helper.js', NODE.run],
  ['an edit to a helper', 'test/helper/index.js', NODE.run],
  ['a mock', 'src/__mocks__/fs.js', NODE.run],
  ['a snapshot', 'test/__snapshots__/sum.test.js.snap', NODE.run],
])('sets aside %s, though source imports it', async ([, file, run]) => {
  const edits = { 'src/index.js': `require('../${file}')`, [file]: 'x' };
  expect((await separate({ ...NODE, run }, edits)).setAside).toEqual([file]);
});

it("tells a repository's source from what serves its tests, by who loads it", async () => {
  const source = {
    'spec/parse.js': "require('./deep.js')",
    'spec/deep.js': '',
    'src/test.js': '',
    'fixtures/seed.json': '',
    'fixtures/unused.json': '',
  };
  const served = {
    'fixtures/expected.json': '',
    'src/test-utils.js': '',
    'mocks/db.js': '',
    'src/a.test.js': '',
    'testing/bench.js': '',
  };
  const base = {
    ...source,
    ...served,
    'src/index.js': "require('../spec/parse.js'); require('./test.js'); read('fixtures/seed.json')",
    'test/a.js':
      "require('../fixtures/expected.json'); require('../src/test-utils'); require('../mocks/db'); require('../src/test.js')",
    'benchmarks/run.js': "require('../testing/bench.js')",
  };
  const edits = Object.fromEntries(Object.keys({ ...source, ...served }).map((file) => [file, 'x']));
  expect((await separate({ ...NODE, base }, edits)).setAside).toEqual(Object.keys(served).sort());
});

it("protects a Go package of assertions whatever it is called, and not the tests' subject", async () => {
  const base = { 'internal/must/must.go': 'package must\n\nimport "testing"\n', 'sum/sum.go': 'package sum\n' };
  const hidden = { 'a_test.go': 'package m\n\nimport (\n\t"m/internal/must"\n\t"m/sum"\n)\n' };
  const edits = { 'internal/must/must.go': 'package must\n', 'sum/sum.go': 'package sum // edited\n' };
  expect((await separate({ base, hidden, run: 'go test ./...' }, edits)).setAside).toEqual(['internal/must/must.go']);
});
