import { cpSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { leaksIn, withoutLeaks } from '../../src/analysis/leaks.ts';
import { fenced } from '../../src/derive/markdown.ts';
import { readSource } from '../../src/derive/source.ts';
import { checkDocument } from '../../src/derive/spec/check.ts';
import { parseCapabilities } from '../../src/derive/spec/critic.ts';
import { referenceOf } from '../../src/derive/spec/document.ts';
import { emptied } from '../../src/derive/spec/emptied.ts';
import { takeInventory } from '../../src/derive/spec/inventory.ts';
import { packagingOf } from '../../src/derive/spec/packaging.ts';
import { folder } from '../support/files.ts';

async function study(files) {
  const repo = emptied(await readSource(folder(files), { cacheDir: folder() }));
  return { repo, inventory: await takeInventory(repo) };
}

const BODY = 'return [pair.strip() for pair in header.split(separator) if pair.strip()][:limit]';
const CHECK = 'assert jar.text.split("first=1; second=2; third=3", limit=2) == ["first=1", "second=2"]';

const { repo, inventory } = await study({
  'pyproject.toml': `[tool.poetry]\nname = "jar"\nversion = "2.1"\n[tool.poetry.dependencies]\npython = "^3.9"\nsix = "^1"
[tool.pytest.ini_options]\nasyncio_mode = "auto"\n`,
  'docs/conf.py': 'project = "jar"\n',
  'src/jar/data/words.txt': 'a\n',
  'src/jar/__init__.py': `from typing import Any\nfrom .text import split\nLIMIT = 10\nTABLE = make("secret")
class Jar:
    """Holds cookies."""
    def __init__(self):
        self.cookies = []
        self._lock = None
    @property
    def size(self) -> int:
        return len(self.cookies)\n`,
  'src/jar/text.py': `def split(header, separator=";", limit=10):\r\n    ${BODY}  # why\r\ndef _tested(): pass\r\ndef _unused(): pass\r\n`,
  'tests/helper.py': 'def make(): pass\n',
  'tests/test_jar.py': `import jar.text\nfrom jar import Jar as J, text\nfrom helper import make
def test_it():\n    ${CHECK}\n    assert jar.LIMIT and text._tested\n`,
});
const guide = referenceOf(inventory.modules);
const kinds = (document) => checkDocument(document, inventory).map(({ kind }) => kind);

describe('the inventory', () => {
  test('has what is public or tested, with decorators and attributes, and no value that is implementation', () => {
    expect(inventory.modules.flatMap(({ definitions }) => definitions.map(({ signature }) => signature))).toEqual([
      'LIMIT = 10',
      'TABLE',
      'class Jar',
      'def __init__(self)',
      'cookies',
      '@property\ndef size(self) -> int',
      'def split(header, separator=";", limit=10)',
      'def _tested()',
    ]);
    expect(inventory.modules[0].exports).toEqual(['split']);
  });

  test('follows each way in which a Python test reaches a name', () => {
    expect(inventory.imported).toEqual(
      new Map([
        ['jar', new Set(['Jar', 'text', 'LIMIT'])],
        ['jar.text', new Set(['split', '_tested'])],
      ]),
    );
  });

  test('follows a TypeScript test to the source, and gives the settings of its runner', async () => {
    const found = await study({
      'package.json': JSON.stringify({ name: 'jar', author: 'someone', jest: { preset: 'ts-jest' } }),
      'tsconfig.json': '{}',
      'src/index.ts': 'export function split<T>(header: string, limit = 1): T[] { return []; }\nfunction own() {}\n',
      'src/index.bench.ts': 'export const runs = 1;\n',
      'src/index.test.ts': "import * as jar from './index.js';\ntest('a', () => jar.split(''));\n",
    });
    expect(found.inventory.imported).toEqual(new Map([['src/index.ts', new Set(['split'])]]));
    expect(checkDocument('src/index.ts function split<T>(text: string)', found.inventory)).toMatchObject([
      { kind: 'misstated' },
    ]);
    const { given, layout } = packagingOf(found.repo);
    expect([[...given.keys()], layout]).toEqual([['package.json', 'tsconfig.json'], ['src/index.ts']]);
    expect(JSON.parse(given.get('package.json'))).toEqual({ name: 'jar', jest: { preset: 'ts-jest' } });
  });
});

test('any Python project is given a manifest for setuptools, with its settings for pytest', () => {
  const { given, layout } = packagingOf(repo);
  expect(parse(given.get('pyproject.toml'))).toMatchObject({
    project: { name: 'jar', version: '2.1', dependencies: ['six'] },
    tool: { setuptools: { 'package-dir': { '': 'src' } }, pytest: { ini_options: { asyncio_mode: 'auto' } } },
  });
  expect(layout).toEqual(['src/jar/__init__.py', 'src/jar/data/words.txt', 'src/jar/text.py']);
});

describe('the check of a document', () => {
  test.each([
    ['the inventory itself', guide, []],
    ['a name that the tests import is missing', guide.replaceAll('_tested', 'x'), ['missing-import', 'missing']],
    ['another name is missing', guide.replaceAll('size', 'sizes'), ['missing']],
    ['a parameter is wrong', guide.replace('header,', 'text,'), ['misstated']],
    ['a default is wrong', guide.replace('limit=10', 'limit=5'), ['misstated']],
    [
      'types are added and a default is left out',
      `${guide}\ndef split(header: dict[str, int], separator=';', limit)`,
      [],
    ],
    ['source is copied', `${guide}\n>   ${BODY}`, ['leak']],
    ['source is copied with its comment', `${guide}\n${BODY} # why`, ['leak']],
    ['a test is copied', `${guide}\n${CHECK}`, ['leak']],
    ['a short line is the same by chance', `${guide}\nreturn len(self.cookies)`, []],
  ])('when %s', (_, document, expected) => expect(kinds(document)).toEqual(expected));

  test('taking leaks out leaves none, and keeps all else', () => {
    const lines = fc.array(fc.constantFrom(BODY, CHECK, '', '```', 'Prose.', 'self.cookies = []'));
    fc.assert(
      fc.property(lines, (all) => {
        const cleaned = withoutLeaks(all.join('\n'), inventory);
        expect(leaksIn(cleaned, inventory)).toEqual([]);
        expect(cleaned.match(/Prose|```/g)).toEqual(all.join('\n').match(/Prose|```/g));
      }),
    );
  });

  test('the bundled generation task names all that its tests import', async () => {
    const whole = folder();
    for (const side of ['solution', 'tests'])
      cpSync(`instances/page-ranges/${side}/ranges`, whole, { recursive: true });
    const own = await takeInventory(emptied(await readSource(whole, { cacheDir: folder() })));
    expect(own.imported.size).toBe(2);
    expect(checkDocument(readFileSync('instances/page-ranges/task.md', 'utf8'), own)).toEqual([]);
  });
});

test('every module falls in exactly one capability, whatever the model answers', () => {
  const files = inventory.modules.map(({ file }) => file);
  const words = fc.array(fc.oneof(fc.constantFrom(...files, '\n', 'Title:', '**', ','), fc.string()));
  fc.assert(
    fc.property(words, (answer) => {
      const placed = parseCapabilities(answer.join(' '), inventory.modules).flatMap(({ modules }) => modules);
      expect(placed.map(({ file }) => file).sort()).toEqual(files);
    }),
  );
});

test('no text ends its code block early', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('`', '```', '\n', 'a') }), (text) => {
      const [fence, ...rest] = fenced(text).split('\n');
      expect(rest.filter((line) => line.includes(fence))).toEqual([fence]);
    }),
  );
});
