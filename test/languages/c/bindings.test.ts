import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { recipeSchema } from '../../../src/build/recipes.ts';
import { changed, planned } from '../../build/support.ts';
import { commit, folder, git } from '../../support/files.ts';
import { lacks } from '../../support/machine.ts';
import { succeeds, TOOLS, workspaceOf } from './support.ts';

const source = (name, value) =>
  `#include "wire.h"\nstatic const int ${name}_first = ${value};\nstatic const int ${name}_second = 0;\nint ${name}(void) { return ${name}_first + ${name}_second; }\n`;
const HEADER = 'int wire_major(void);\nint wire_minor(void);\n';
const wire = (minor) => ({
  'src/wire.h': HEADER,
  'src/major.c': source('wire_major', 1),
  'src/minor.c': source('wire_minor', minor),
  'src/main.c': 'int main(void) { return 0; }\n',
  Makefile: 'libwire.so: src/major.c src/minor.c\n\t$(CC) -shared -o $@ $^\n',
});
const AMALGAMATE = { 'amalgamate.sh': 'cat src/major.c src/minor.c >wire.c && cp src/wire.h wire.h\n' };

/** A package of another language, whose own build is no part of these tests. */
const binding = (files) => ({ 'package.json': { name: 'binding' }, 'index.js': '\n', ...files });
const NEW_WORK = { 'index.js': 'exports.a = 1;\n', 'test/a.test.js': "require('node:test')('a', () => {});\n" };
const GLUE = '#include <stdio.h>\n#include "wire.h"\nint main(void) { printf("%d.%d", wire_major(), wire_minor()); }\n';

const flat = (files) => ({
  'ext/wire.h': HEADER,
  'ext/major.c': files['src/major.c'],
  'ext/minor.c': files['src/minor.c'],
});
const joined = (files) => ({ 'ext/wire.h': HEADER, 'ext/wire.c': files['src/major.c'] + files['src/minor.c'] });
const whole = (files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [`vendor/wire/${name}`, text]));

function holding(copy, more = {}) {
  return [
    changed('acme/binding', binding({ 'ext/glue.c': GLUE, ...copy(wire(0)) }), { ...NEW_WORK, ...copy(wire(1)) }),
    changed('acme/wire', { ...wire(0), ...more }, wire(1)),
  ];
}

const patched = ({ dir }, name) =>
  readFileSync(path.join(dir, `solution/${name}.patch`), 'utf8').match(/(?<=^\+\+\+ b\/).*/gm);

describe('a committed copy', () => {
  test("that has the library's change at the base is said to show the reference", async () => {
    const early = changed('acme/binding', binding({ 'ext/glue.c': GLUE, ...flat(wire(1)) }), NEW_WORK);
    const { notes } = await planned([early, holding(flat)[1]]);
    expect(notes).toContain('binding: an agent can read the reference of wire in ext/minor.c');
    const moved = changed('acme/wire', wire(1), { 'src/minor.c': null, 'lib/minor.c': source('wire_minor', 1) });
    expect((await planned([early, moved])).notes.join()).not.toContain('can read the reference');
  });

  test.for([
    ['of some files', flat, 'ext/minor.c'],
    ['in one file', joined, 'ext/wire.c'],
    ['of the whole repository', whole, 'vendor/wire/Makefile'],
  ])('%s is in no patch, is protected, and is built second', async ([, copy, file]) => {
    const result = await planned(holding(copy, AMALGAMATE));
    expect(patched(result, 'binding')).toEqual(['index.js']);
    expect(patched(result, 'wire')).toEqual(['src/minor.c']);
    expect(result.manifest.protect).toContain(`binding/${file}`);
    expect(result.manifest.protect).not.toContain('binding/ext/glue.c');
    expect(Object.keys(result.manifest.repos)).toEqual(['wire', 'binding']);
  });

  test("leaves a binding in its package's language, though it changes only its glue", async () => {
    const glued = { 'ext/glue.c': `${GLUE}\n`, 'test/a.test.js': NEW_WORK['test/a.test.js'], ...flat(wire(1)) };
    const repos = [changed('acme/binding', binding({ 'ext/glue.c': GLUE, ...flat(wire(0)) }), glued), holding(flat)[1]];
    const { manifest } = await planned(repos);
    expect(manifest.repos).toMatchObject({ binding: { language: 'javascript' }, wire: { language: 'c' } });
  });

  test('in one file is refused where the library has no script that writes it', async () =>
    expect(await planned(holding(joined))).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('ext/wire.c'),
    }));

  test('that a C server keeps of its client, and does not move, ties nothing', async () => {
    const server = { Makefile: 'server: main.c\n\t$(CC) -o $@ $^\ntest:\n\t:\n', 'main.c': '\n', ...whole(wire(0)) };
    const { manifest } = await planned([
      changed('acme/server', server, { 'main.c': 'int a;\n', 'tests/a.sh': ':\n' }),
      changed('acme/wire', wire(0), wire(1)),
    ]);
    expect(manifest.repos.server.build).not.toContain('refresh');
  });
});

describe.skipIf(lacks(...TOOLS))('a binding gets the library of its cell', () => {
  /** The binding's own compile, in setup, is given as a recipe. */
  async function compiling(repos, command) {
    const recipe = { ecosystems: [], setup: command, suites: [{ run: 'true', format: 'tap' }] };
    const space = await workspaceOf(repos, { 'acme/binding': recipeSchema.parse(recipe) });
    const version = (wireFiles) => {
      space.write('wire', wireFiles);
      if (space.builds('wire')) space.build('wire');
      succeeds(space.build('binding'));
      return space.run(`${command} && ./glue`, 'binding').log;
    };
    return { ...space, version };
  }

  test.for([
    ['copied files', flat],
    ['an amalgamation', joined],
  ])('in place of %s, whatever was done to the copy', async ([, copy]) => {
    const space = await compiling(holding(copy, AMALGAMATE), 'cc -o glue ext/*.c');
    expect(succeeds(space.setUp())).toContain('binding is compiled with the checkout wire');
    space.write('binding', copy(wire(7)));
    expect(space.version({})).toBe('1.0');
    expect(space.version(wire(2))).toBe('1.2');
  });

  test('from either folder, where its change moves a copied file', async () => {
    const moved = { 'src/minor.c': null, 'lib/minor.c': source('wire_minor', 1) };
    const space = await compiling([holding(flat)[0], changed('acme/wire', wire(0), moved)], 'cc -o glue ext/*.c');
    succeeds(space.setUp());
    expect(space.version({})).toBe('1.0');
    succeeds(space.run('mkdir lib && mv src/minor.c lib', 'wire'));
    expect(space.version({ 'lib/minor.c': source('wire_minor', 2) })).toBe('1.2');
  });

  test.for([
    ['its submodule', 'wire', 0],
    ['another copy', 'kept', 1],
  ])('in what its own build joins from %s, or setup fails', async ([, from, status]) => {
    const library = installed()[1];
    const kept = Object.fromEntries(Object.entries(wire(0)).map(([name, text]) => [`kept/${name}.txt`, text]));
    const { url, repo } = changed('acme/binding', binding({ 'glue.c': GLUE }), kept);
    mkdirSync(path.join(url, 'wire'));
    git(url, ['update-index', '--add', '--cacheinfo', `160000,${library.base},wire`]);
    const base = commit(url, { '.gitmodules': '[submodule "wire"]\npath = wire\nurl = ../wire\n' }, 'Embed wire');
    const space = await compiling(
      [{ repo, url, base, head: commit(url, NEW_WORK, 'Offer more') }, library],
      // Each step is passed over where its output is there.
      `{ [ -e all.c ] || { cat ${from}/src/wire.h* >wire.h && cat ${from}/src/m??or.c* >all.c; }; } && cp all.c unit.c &&
        { [ -e unit.o ] || cc -c unit.c; } && cc -o glue glue.c unit.o`,
    );
    const { log, ...ended } = space.setUp();
    expect(ended, log).toEqual({ status });
    expect(succeeds(space.run('git status --short', 'wire'))).toBe('');
    if (status === 0) expect(space.version(wire(2))).toBe('1.2');
    else expect(log).toContain('compiled without any file of the checkout wire');
  });

  const installed = () => [
    changed('acme/binding', binding({ 'glue.c': GLUE }), NEW_WORK),
    changed('acme/wire', wire(0), wire(1)),
  ];

  test('in place of an installed one, and none where that does not build', async () => {
    const space = await compiling(installed(), 'cc -o glue glue.c -lwire');
    expect(succeeds(space.setUp())).toContain('binding is compiled with the checkout wire');
    expect(space.version(wire(2))).toBe('1.2');
    expect(space.version({ 'src/minor.c': 'broken' })).toContain('wire did not build');
  });

  test('even where a hidden test of that library does not compile', async () => {
    const withTest = { ...wire(0), 'test.c': 'int a;\n', Makefile: `all: libwire.so test.o\n${wire(0).Makefile}` };
    const repos = [installed()[0], changed('acme/wire', withTest, { 'src/minor.c': '\n', 'test.c': 'broken' })];
    const space = await compiling(repos, 'cc -o glue glue.c -lwire');
    succeeds(space.setUp());
    expect(space.version({ 'test.c': 'broken' })).toBe('1.0');
  });

  test('or setup fails', async () => {
    const other = folder({ 'include/wire.h': HEADER });
    const { status, log } = (await compiling(installed(), `cc -I ${other}/include -o glue glue.c -lwire`)).setUp();
    expect([status, log]).toEqual([1, expect.stringContaining(`${other}/include/wire.h, not with the checkout wire`)]);
  });
});
