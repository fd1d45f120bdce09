import fc from 'fast-check';
import { expect, test } from 'vitest';
import { examineBoundary } from '../../src/classify/boundary/boundary.ts';
import { breakageOf } from '../../src/classify/broken-build.ts';
import { versionsOf } from './versions.ts';

const LIB = {
  'go.mod': 'module example.com/wire\n',
  'wire.go': 'package wire\ntype Frame struct{ Size int }\nfunc Parse(text string) Frame { return Frame{} }\n',
  'Cargo.toml': '[package]\nname = "wire-codec"\n',
  'src/lib.rs': 'pub fn parse(text: &str) -> u32 { 1 }\n',
  'src/main/java/com/acme/Codec.java':
    'package com.acme;\npublic class Codec { public static int parse(String text) { return 1; } }\n',
  'package.json': '{ "name": "@acme/wire", "main": "dist/index.js" }',
  'src/index.ts': 'export function parse(text: string): number { return 1; }\n',
};

const go = (line) => ['main.go', `package main\nimport "example.com/wire"\nfunc main() { ${line} }\n`];
const rust = (line) => ['src/main.rs', `\n\nfn main() { ${line} }\n`];
const java = (line) => [
  'src/main/java/app/App.java',
  `package app;\nimport com.acme.Codec;\nclass App { void run() { ${line} } }\n`,
];
const typescript = (line) => ['src/app.ts', `import { parse } from '@acme/wire';\n\n${line}\n`];
const maven = (message, notes = '') =>
  `[ERROR] /workspace/app/src/main/java/app/App.java:[3,30] ${message}\n${notes}[INFO] 1 error\n`;

// The bundled instances run go, rustc and javac for real, in bench/classification.ts.
test.each([
  [
    'the sibling',
    go('wire.Parse("a").Length'),
    './main.go:3:31: wire.Parse("a").Length undefined (type wire.Frame has no field or method Length)',
  ],
  ['itself', go('wire.Parse(txet)'), './main.go:3:26: undefined: txet'],
  ['a test', go('wire.Parse("a")'), './main_test.go:9:2: undefined: Run'],
  [
    'the sibling',
    rust('wire_codec::read("a");'),
    'error[E0425]: cannot find function `read` in crate `wire_codec`\n --> src/main.rs:3:25\n',
  ],
  [
    'itself',
    rust('wire_codec::parse(txet);'),
    'error[E0425]: cannot find value `txet` in this scope\n --> src/main.rs:3:31\n  |\n3 | fn main() { wire_codec::parse(txet); }\n',
  ],
  [
    'the sibling',
    java('Codec.read("a");'),
    maven('cannot find symbol', '  symbol:   method read(java.lang.String)\n  location: class com.acme.Codec\n'),
  ],
  [
    'itself',
    java('Codec.parse(txet);'),
    maven('cannot find symbol', '  symbol:   variable txet\n  location: class app.App\n'),
  ],
  [
    'the sibling',
    typescript('parse(1);'),
    "src/app.ts(3,7): error TS2345: Argument of type 'number' is not assignable to parameter of type 'string'.",
  ],
  [
    'itself',
    typescript("const n: number = 'a';"),
    "src/app.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.",
  ],
  [
    'the sibling',
    ['src/app.js', typescript('parse(1);')[1]],
    "src/app.js(3,7): error TS2345: Argument of type 'number' is not assignable to parameter of type 'string'.",
  ],
  ['itself', typescript("parse('a');"), 'make: *** [Makefile:2: all] Error 1'],
])('a failed build is put down to %s: %j', async (expected, [file, text], log) => {
  const versions = await versionsOf({ wire: LIB, app: {} }, { wire: LIB, app: { [file]: text } });
  const instance = { services: [], manifest: { repos: { wire: {}, app: {} }, suites: [] } };
  const alone = { builds: [{ repo: 'app', ok: false, log }], services: [], suites: [], tests: {} };
  const { disagreements, disputed } = examineBoundary(
    versions,
    [{ origin: 'build', name: 'app', dir: 'app', text: log }],
    ['app'],
  );
  const broken = breakageOf({ instance, repo: 'app', alone, versions, disputed });
  expect([broken !== undefined, disagreements.length > 0]).toEqual([expected === 'itself', expected === 'the sibling']);
});

test('an option is followed through a function that only passes it on', async () => {
  const router = { 'index.js': 'module.exports = function Router(opts) { this.onBadUrl = opts.onBadUrl; };\n' };
  const server = (key) => ({
    'routing.js': "const Router = require('router');\nexports.routing = ({ config }) => new Router(config);\n",
    'index.js': `const { routing } = require('./routing');\nrouting({\n  config: {\n    ${key}: refuse,\n  },\n});\n`,
  });
  const versions = await versionsOf({ router, server: server('onBadUrl') }, { router, server: server('onInvalid') });
  expect(examineBoundary(versions, [], ['server']).disagreements).toMatchObject([
    { kind: 'field', text: 'server writes onInvalid (index.js:4); router reads onBadUrl (index.js:1)' },
  ]);
  // With the router alone to blame, the server's word was seen to work with the reference.
  expect(examineBoundary(versions, [], ['router']).disagreements).toEqual([]);
});

test('a method that a subclass inherits is missed, though its new name ends as a private one does', async () => {
  const app = { 'a.py': 'from lib import Client\nclass Own(Client):\n  def go(self):\n    self.send(self._cookies)\n' };
  const lib = (name) => ({ 'lib.py': `class Client:\n  def ${name}(self, jar): pass\n` });
  const versions = await versionsOf({ lib: lib('send'), app }, { lib: lib('add_cookies'), app });
  expect(examineBoundary(versions, [], ['lib']).disagreements).toMatchObject([
    { text: 'lib offers add_cookies (lib.py:2); app calls send (a.py:4)' },
  ]);
});

test('an argument that the callee can do without is not missing', async () => {
  const app = (call) => ({ 'a.js': `const lib = require('lib');\n${call};\n` });
  const found = async (body) => {
    const lib = { 'index.js': `exports.read = function (text, options) { ${body} };\n` };
    const versions = await versionsOf({ lib, app: app('lib.read(a, b)') }, { lib, app: app('lib.read(a)') });
    return examineBoundary(versions, [], ['app']).disagreements.map(({ kind }) => kind);
  };
  expect(await found('return options.strict;')).toEqual(['signature']);
  expect(await found('options = options || {};')).toEqual([]);
});

test('a route that the server lacks is in dispute, and one that the client never asks for is not', async () => {
  const server = (routes) => ({ 'server.js': `const routes = [${routes}];\nconst other = () => send(404);\n` });
  const client = (call) => ({
    'client.js': `exports.add = () => post('/orders');\nexports.cancel = (id) => ${call};\n`,
  });
  const reference = { api: server("'POST /orders/:id/cancel'"), app: client("post('/orders/:id/cancel')") };
  const found = async (changed, text) => {
    const versions = await versionsOf(reference, { ...reference, ...changed });
    const outputs = [{ origin: 'service', name: 'api', dir: 'api', text }];
    return examineBoundary(versions, outputs, Object.keys(changed)).disputed;
  };
  expect(await found({ api: server('') }, 'answered 404')).toEqual(['/orders/{}/cancel']);
  expect(await found({ app: client('id') }, 'GET /orders/9 404')).toEqual([]);
  expect(await found({ app: client("send('DELETE', id)") }, 'DELETE /orders/2 404')).toEqual(['DELETE']);
});

test('no text in the code or the output is taken for a pattern, and the reference never disagrees with itself', async () => {
  const pieces = [
    "const lib = require('../lib')",
    "const { a: b = f(, c } = require('lib')",
    'from lib import a',
    'lib.a(',
    'x["',
    '"]',
    '({ ',
    ' })',
    ': ',
    "'(['",
    '`${',
    '\\',
    '$&',
    '*',
    'a',
    '.b',
    '/v1/(',
    '404',
    '\n',
    '\n',
    ' = ',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 25 }).map((list) => list.join(''));
  const repos = fc.record({
    lib: fc.record({ 'index.js': text, 'lib.py': text }),
    app: fc.record({ 'a.js': text, 'a.py': text, 'a.conf': text }),
  });
  await fc.assert(
    fc.asyncProperty(repos, repos, text, async (reference, submitted, said) => {
      const output = {
        origin: 'test',
        name: 't',
        dir: 'app',
        text: `TypeError: ${said} is not a function\n    at f (/workspace/app/a.js:1:1)`,
      };
      const { disagreements } = examineBoundary(await versionsOf(reference, submitted), [output], ['app', 'lib']);
      expect(disagreements.every((one) => one.text.length > 0 && !one.text.includes('undefined'))).toBe(true);
      expect(examineBoundary(await versionsOf(reference, reference), [], ['app', 'lib']).disagreements).toEqual([]);
    }),
  );
});

test.each([
  ['client.py', (word) => `def take(self, key):\n    return self.send('${word}', key)\n`],
  ['Command.java', (word) => `public enum Command { GET, ${word}, SET }\n`],
])('a command in %s is in dispute, though its server spells it in another case', async (file, says) => {
  const server = { 'server.c': 'struct command table[] = {{"get", get}, {"set", set}, {"take", take_command}};\n' };
  const disputed = async (word) => {
    const versions = await versionsOf(
      { server, client: { [file]: says('TAKE') } },
      { server, client: { [file]: says(word) } },
    );
    return examineBoundary(versions, [], ['client']).disputed;
  };
  expect(await disputed('TAKEOUT')).toEqual(['TAKEOUT', 'take']);
  expect([await disputed('take'), await disputed('GET')]).toEqual([[], []]);
});

test.each([
  ['a symbol', 'client.rb', (word) => `def take(key)\n  send_command([:${word}, key])\nend\n`, 'take'],
  ['the end of a subject', 'client.py', (word) => `def f(p):\n    ask(f"{p}.JOB.${word}.{p}")\n`, 'PAUSE'],
])('a command that is %s is in dispute', async (_, file, says, word) => {
  const server = { 'main.go': 'package main\nvar commands = []string{"take", "API.JOB.PAUSE.%s"}\n' };
  const [reference, submitted] = [word, 'halt'].map((each) => ({ server, client: { [file]: says(each) } }));
  expect(examineBoundary(await versionsOf(reference, submitted), [], ['client']).disputed.join()).toContain('halt');
});

test.each([
  ['another case', "send('active')", "send('ACTIVE')", ['ACTIVE', 'active']],
  ['another prefix', "send('job.done')", "send('all.job.done')", ['all.job.done', 'job.done']],
  ["a constant's name", "ACTIVE = 'active'", "STATE = 'active'", []],
  ["a number's name", 'ACTIVE = 30', 'WAIT = 30', []],
])('where both sides spell a word alike in the reference, only its value counts: %s', async (_, was, is, disputed) => {
  const server = { 'server.py': "def handle(state):\n    return state in ('active', 'job.done')\n" };
  const [reference, submitted] = [was, is].map((line) => ({ server, client: { 'client.py': `${line}\n` } }));
  expect(examineBoundary(await versionsOf(reference, submitted), [], ['client']).disputed).toEqual(disputed);
});
