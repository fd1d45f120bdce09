import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { patchOf } from '../../src/build/patch.ts';
import { recipeSchema } from '../../src/build/recipes.ts';
import { readRevisions } from '../../src/build/snapshot.ts';
import { splitChange } from '../../src/build/split.ts';
import { registerLanguage } from '../../src/languages/index.ts';
import { upstreamFirst } from '../../src/languages/shared/order.ts';
import { folder, git } from '../support/files.ts';
import { changed, nodeTest, planned } from './support.ts';

async function split(repo, recipe = {}) {
  const [base, head] = await readRevisions(path.join(repo.url, '.git'), repo.base, repo.head);
  return splitChange(base, head, recipeSchema.parse(recipe));
}

const filesOf = (names) => Object.fromEntries(names.map((name) => [name, 'x']));

test('fixtures, snapshots, type tests and runner settings are hidden; lock files and changelogs are not', async () => {
  const tests = [
    '.mocharc.json',
    'fixtures/a.json',
    'index.test-d.ts',
    'src/__snapshots__/a.snap',
    'src/a.test.ts',
    'tap-snapshots/a.cjs',
    'test/data/a.txt',
  ];
  const solution = [
    'CHANGELOG.md',
    'docs/testing.md',
    'package-lock.json',
    'src/fixtures/load.js',
    'src/test-runner.js',
  ];
  const edits = await split(changed('acme/app', { a: 'a' }, filesOf([...tests, ...solution])));
  expect([[...edits.solution.keys()], [...edits.tests.keys()]]).toEqual([solution, tests]);
});

test('data among the examples is hidden where a test names it', async () => {
  const solution = ['config/limits.json', 'examples/other.csv', 'examples/run.js'];
  const reads = {
    'test/a.js':
      "read('examples', 'zeroes.csv'); read('another.csv'); read('config/limits.json'); load('examples/run.js');",
  };
  const edits = await split(changed('acme/app', reads, filesOf([...solution, 'examples/zeroes.csv'])));
  expect([[...edits.solution.keys()], [...edits.tests.keys()]]).toEqual([solution, ['examples/zeroes.csv']]);
});

test('a recipe moves files to the other side', async () => {
  const repo = changed('acme/app', { a: 'a' }, filesOf(['checks/a.js', 'testing/api.js']));
  const edits = await split(repo, { tests: ['checks/**'], solution: ['testing/**'] });
  expect([[...edits.solution.keys()], [...edits.tests.keys()]]).toEqual([['testing/api.js'], ['checks/a.js']]);
});

test('a file with tests inside it is in both patches', async () => {
  const splitFile = () => ({ solution: 'new code\n', tests: 'code\ntest\n' });
  const ecosystem = { isManifest: () => false, packages: () => [], splitFile };
  onTestFinished(registerLanguage({ name: 'x', extensions: ['x'], ecosystem }));
  const edits = await split(changed('acme/app', { 'a.x': 'code\n' }, { 'a.x': 'new code\ntest\n' }));
  expect([edits.solution.get('a.x').text, edits.tests.get('a.x').text]).toEqual(['new code\n', 'code\ntest\n']);
});

test('both patches together give the head commit, whatever the files', async () => {
  const before = { 'moved.js': 'moved\n', 'test/gone.js': 'x', 'crlf.txt': 'a\r\nb\r\n', '.gitattributes': '* -diff' };
  const repo = changed('acme/app', before, {
    'moved.js': null,
    'test/moved.js': 'moved\n',
    'test/gone.js': null,
    'crlf.txt': 'a\r\nc',
    'latin "é" *.txt': Buffer.from([0xe9, 10]),
    'test/image.png': Buffer.from([0, 1, 2]),
    empty: '',
  });
  const edits = await split(repo);
  git(repo.url, ['read-tree', repo.base]);
  for (const side of [edits.tests, edits.solution]) {
    const patch = await patchOf(path.join(repo.url, '.git'), repo.base, side, process.env.LOCKSTEP_CACHE);
    git(repo.url, ['apply', '--cached', path.join(folder({ patch }), 'patch')]);
  }
  expect(git(repo.url, ['write-tree'])).toBe(git(repo.url, ['rev-parse', `${repo.head}^{tree}`]));
});

test('a submodule that is a sibling is linked, and its pin is in no patch', async () => {
  const data = changed('acme/cases', { 'one.json': '1' }, { 'two.json': '2' });
  const app = changed(
    'acme/app',
    { 'package.json': { name: 'app' } },
    { 'index.js': '', 'test.js': nodeTest('a', '') },
  );
  git(app.url, ['update-index', '--add', '--cacheinfo', `160000,${data.head},deps/cases`]);
  git(app.url, ['commit', '--quiet', '--message', 'Pin the cases']);
  const { manifest, dir } = await planned([{ ...app, head: git(app.url, ['rev-parse', 'HEAD']).trim() }, data]);
  expect(Object.keys(manifest.repos)).toEqual(['cases', 'app']);
  expect(manifest.environment.setup).toContain('ln -s ../../cases app/deps/cases');
  expect(readFileSync(path.join(dir, 'solution/app.patch'), 'utf8')).not.toContain('deps/cases');
});

test('runtime dependencies come first, whatever cycles development dependencies make', () => {
  const need = fc.constantFrom(undefined, 'runtime', 'development');
  const order = fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 });
  fc.assert(
    fc.property(order, fc.array(need, { minLength: 16, maxLength: 16 }), (items, needs) => {
      // Runtime dependencies point only to smaller numbers, so they hold no cycle.
      const needOf = (a, b) => (needs[4 * a + b] === 'runtime' && b >= a ? 'development' : needs[4 * a + b]);
      const ordered = upstreamFirst(items, needOf);
      expect(ordered.toSorted()).toEqual([0, 1, 2, 3]);
      expect(ordered.some((a, index) => ordered.slice(index + 1).some((b) => needOf(a, b) === 'runtime'))).toBe(false);
    }),
  );
});

test('a new folder that replaces an installed package is in every cell, or the candidate is refused', async () => {
  const replacing = (section) =>
    changed(
      'acme/app',
      { 'package.json': { name: 'app', [section]: { parser: '^1.0.0' } } },
      {
        'package.json': { name: 'app', [section]: { parser: 'file:tools/parser', helper: 'file:tools/helper' } },
        'tools/parser/package.json': { name: 'parser' },
        'tools/helper/package.json': { name: 'helper' },
        'test/a.test.js': nodeTest('a', ''),
      },
    );
  const { tests } = await split(replacing('devDependencies'));
  expect([...tests.keys()]).toEqual(['test/a.test.js', 'tools/parser/package.json']);
  expect(await planned([replacing('dependencies')])).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('replaces the package parser with the new folder tools/parser/'),
  });
});
