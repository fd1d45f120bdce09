// What every language must do. A new one adds a sample below, and passes with no other change here.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { roleOf } from '../../src/analysis/file-roles.ts';
import { outlineOf } from '../../src/analysis/outline.ts';
import { readTree } from '../../src/analysis/parse.ts';
import { sitesOf } from '../../src/audit/coverage/sites.ts';
import { allLanguages, languageFor, languageNamed, packagesIn, registerLanguage } from '../../src/languages/index.ts';
import { PORTS } from '../../src/languages/ports.ts';
import { MARK } from '../../src/languages/shared/failing.ts';
import { changed, planned } from '../build/support.ts';
import { tally } from './made-up/index.ts';
import { SAMPLES } from './samples.ts';

afterAll(registerLanguage(tally));

test('every folder of languages/ is registered', async () => {
  const folders = readdirSync('src/languages', { withFileTypes: true }).filter((entry) => entry.isDirectory());
  for (const { name } of folders.filter((entry) => entry.name !== 'shared')) {
    const exported = Object.values(await import(`../../src/languages/${name}/index.ts`));
    expect(allLanguages(), name).toEqual(expect.arrayContaining(exported));
  }
});

describe.for(allLanguages().map((language) => [language.name, language]))('%s', ([name, language]) => {
  const { source, tests, manifest } = SAMPLES[name] ?? {};
  const { ecosystem, syntax, library, portTarget } = language;

  test('protects no part of its source, and reads only its own files', () => {
    const { installed, collected, standsIn, sharedFiles = [], loads } = language.protection ?? {};
    const usage = { scripts: [], buildsDiffer: () => false };
    for (const file of language.extensions.map((extension) => `src/shapes.${extension}`)) {
      expect(installed?.test(file) || collected?.test(file) || standsIn?.(file, 'lib', [])).toBeFalsy();
      for (const { restore } of sharedFiles.filter(({ path }) => path.test(file)))
        expect(restore({ base: 'a\n', reference: 'b\n', submitted: 'c\n' }, usage)).toBeUndefined();
    }
    expect(loads?.('lib/notes.txt', 'import a\nrequire("./a")\n#include "a.h"\nmod a;\nShape') ?? []).toEqual([]);
  });

  test('has a name and extensions of its own', () => {
    expect(languageNamed(name)).toBe(language);
    expect(language.title.toLowerCase()).toBe(name);
    for (const extension of language.extensions) expect(languageFor(`a/b.c.${extension}`)).toBe(language);
  });

  test('tells source, tests and manifests apart', () => {
    expect(source, 'this language needs a sample').toBeDefined();
    expect(languageFor(source[0])).toBe(language);
    for (const folder of ['', 'parts/news/']) {
      expect(roleOf(folder + source[0])).toBe('source');
      expect(roleOf(folder + tests[0])).toBe('test');
      if (manifest) expect(roleOf(folder + manifest[0])).toBe('manifest');
    }
  });

  test('has file rules that keep no state', () => {
    const patterns = Object.values(language.files ?? {}).flat();
    expect(patterns.filter((pattern) => pattern.global || pattern.sticky || pattern.includes?.('/'))).toEqual([]);
  });

  test('has the parts that its other parts need', () => {
    const needy = ['resolution', 'flow', 'failing', 'library'].filter(
      (part) => language[part] && !language[part].readText,
    );
    expect(syntax ? [] : needy).toEqual([]);
  });

  if (syntax) {
    test('outlines its source, and says where that is broken', async () => {
      const { definitions, errors } = await outlineOf(...source);
      expect([definitions.map((each) => each.name.toLowerCase()), errors]).toEqual([
        expect.arrayContaining(['greet']),
        [],
      ]);
      expect((await outlineOf(source[0], `${source[1]}\n)(`)).errors).not.toEqual([]);
    });
  }

  if (language.failing?.read) {
    test('can add a failing test to a test file, which still parses', async () => {
      const [file, text] = tests;
      const { failing } = language;
      const { names, insertions } = await readTree(file, text, (root) => {
        const read = failing.read(root, file);
        return { names: read.names, insertions: read.canaries([failing.bare]) };
      });
      const altered = insertions
        .toSorted((a, b) => b.at - a.at)
        .reduce((whole, { at, text }) => whole.slice(0, at) + text.replaceAll(MARK, 'Marked') + whole.slice(at), text);
      expect(names).toEqual([expect.stringMatching(/greet/i)]);
      expect(altered).toContain('Marked');
      expect((await outlineOf(file, altered)).errors).toEqual([]);
    });
  }

  if (syntax) {
    test('has a query that its grammar accepts, and that finds a function', async () => {
      const { functions } = await sitesOf(...source, () => true);
      expect(functions.map((each) => each.name.toLowerCase())).toContain('greet');
    });
  } else {
    test('is not altered as if it were another', async () =>
      expect(await sitesOf(...source, () => true)).toEqual({ functions: [], statements: [], mutations: [] }));
  }

  if (library) {
    test('can install the libraries that it describes', () =>
      expect(ecosystem.isManifest(library.manifest)).toBe(true));
  }

  if (portTarget) {
    test('is ported to from languages that can be run', () => {
      expect(PORTS.get(name).filter((each) => !languageNamed(each)?.portSource)).toEqual([]);
      expect(languageFor(portTarget.entry)).toBe(language);
    });
  }

  if (!ecosystem) return;
  const read = (text, file = manifest[0]) => packagesIn(new Map([[file, text]]));

  test('reads a package and what it needs, however the file was saved', () => {
    const [file, text] = manifest;
    const dependencies = [{ name: expect.stringMatching(/wire$/), constraint: expect.stringContaining('1.2.0') }];
    expect(read(text)).toMatchObject([
      { ecosystem: ecosystem.name, name: expect.stringMatching(/app$/), dir: '', dependencies },
    ]);
    expect(read(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(read(text));
    expect(read(text, `parts/app/${file}`)).toMatchObject([{ dir: 'parts/app' }]);
    expect([`vendor/app/${file}`, `test/fixtures/${file}`].flatMap((each) => read(text, each))).toEqual([]);
  });

  test('reads a broken manifest without throwing', () => {
    const [, text] = manifest;
    const broken = fc.tuple(fc.nat(text.length), fc.string(), fc.nat(text.length));
    fc.assert(
      fc.property(broken, ([end, junk, start]) => Array.isArray(read(text.slice(0, end) + junk + text.slice(start)))),
    );
  });

  test('plans a suite for a new test, in valid shell', async () => {
    const after = { [source[0]]: `${source[1]}\n`, [tests[0]]: tests[1] };
    const result = await planned([changed('acme/app', Object.fromEntries([manifest, source]), after)]);
    expect(result.manifest, JSON.stringify(result)).toMatchObject({
      repos: { app: { language: name } },
      suites: [{ dir: 'app' }],
    });
    const { repos, suites, environment } = result.manifest;
    for (const input of [environment.setup, repos.app.build ?? '', suites[0].run]) {
      expect(spawnSync('sh', ['-n'], { input, encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
    }
  });
});
