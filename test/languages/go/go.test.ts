import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tagsOf, testsIn } from '../../../src/languages/go/ecosystem/source.ts';
import { goMinorAt } from '../../../src/languages/go/ecosystem/version.ts';
import { setUp } from '../../build/set-up.ts';
import { changed, planned } from '../../build/support.ts';
import { folder, writeFiles } from '../../support/files.ts';
import { hasBubblewrap, lacks } from '../../support/machine.ts';
import { serveFolders, verified, versionOf } from '../support.ts';

const goMod = (name, ...required) =>
  `module acme.test/${name}\n\ngo 1.16\n${required.map((each) => `require acme.test/${each}\n`).join('')}`;
const source = (name, imports, body) =>
  `package ${name}\n\n${imports.map((each) => `import "${each}"\n`).join('')}\n${body}\n`;
const goTest = (name, condition) => `func ${name}(t *testing.T) {\n\tif !(${condition}) {\n\t\tt.Fail()\n\t}\n}`;

function proxyOf(releases) {
  const proxy = folder();
  for (const [release, body] of Object.entries(releases)) {
    const [name, version] = release.split('@');
    const stem = `acme.test/${name}/@v/${version}`;
    const info = { Version: version, Time: version === 'v1.9.0' ? '2099-01-01T00:00:00Z' : '2001-01-01T00:00:00Z' };
    const listed = Object.keys(releases).flatMap((each) => (each.startsWith(`${name}@`) ? each.split('@')[1] : []));
    writeFiles(proxy, { [`acme.test/${name}/@v/list`]: listed.join('\n') });
    writeFiles(proxy, { [`${stem}.mod`]: goMod(name), [`${stem}.info`]: JSON.stringify(info) });
    const files = { 'go.mod': goMod(name), 'lib.go': source(name, [], body) };
    const zip =
      'import json, sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], "w") as z:\n  for name, text in json.load(sys.stdin).items(): z.writestr(sys.argv[2] + name, text)';
    execFileSync('python3', ['-c', zip, path.join(proxy, `${stem}.zip`), `acme.test/${release}/`], {
      input: JSON.stringify(files),
    });
  }
  return proxy;
}

test.skipIf(!hasBubblewrap || lacks('go', 'python3'))(
  'a change across two Go modules is built and found joint',
  async () => {
    const date = new Date(Date.UTC(2021, 3 + 6 * (versionOf('go', 'version', /go1\.(\d+)/) - 16))).toISOString();
    const proxy = await serveFolders(
      proxyOf({
        'wire@v1.1.0': 'const Released = true',
        'marks@v1.0.0': 'const Semicolon = ";"',
        'checks@v1.0.0': 'const Fine = "ok"',
      }),
    );
    const wire = changed(
      'acme/protocols',
      { 'wire/go.mod': goMod('wire'), 'wire/wire.go': source('wire', [], 'const Name = "wire"') },
      {
        'wire/go.mod': goMod('wire', 'marks v1.0.0'),
        'wire/list/list.go': source('list', ['acme.test/marks'], 'const Separator = marks.Semicolon'),
      },
      { date },
    );
    const gateway = changed(
      'acme/gateway',
      {
        'go.mod': goMod('gateway', 'wire v1.0.0'),
        'cookies/join.go': source('cookies', ['acme.test/wire'], 'func Join(a, b string) string { return wire.Name }'),
        'health/health.go': source('health', [], 'const Status = "ok"'),
      },
      {
        'go.mod': goMod('gateway', 'wire v1.1.0', 'checks v1.0.0'),
        'cookies/join.go': source(
          'cookies',
          ['acme.test/wire/list'],
          'func Join(a, b string) string { return a + list.Separator + b }',
        ),
        'cookies/join_test.go': source('cookies', ['testing'], goTest('TestJoin', 'Join("a", "b") == "a;b"')),
        'health/health_test.go': source(
          'health',
          ['testing', 'acme.test/checks'],
          goTest('TestStatus', 'Status == checks.Fine'),
        ),
      },
      { date },
    );

    const { verdict, reason, tests } = await verified([gateway, wire], { GOPROXY: proxy.url, GOSUMDB: 'off' });

    expect(verdict, reason).toBe('joint');
    expect(tests['gateway::acme.test/gateway/cookies::TestJoin']).toMatchObject({
      role: 'target',
      needs: ['gateway', 'protocols'],
    });
    // It passes beside a package that does not compile, with a module that only the solution's go.mod names.
    expect(tests['gateway::acme.test/gateway/health::TestStatus']).toMatchObject({ role: 'guard', needs: [] });
    expect(proxy.requests.filter((url) => url.includes('/wire'))).toEqual([]);
  },
);

test.skipIf(!hasBubblewrap || lacks('go', 'python3'))(
  'repositories from before modules are linked, with vendored code and releases of their time',
  async () => {
    const date = new Date(Date.UTC(2021, 3 + 6 * (versionOf('go', 'version', /go1\.(\d+)/) - 16))).toISOString();
    const proxy = await serveFolders(proxyOf({ 'marks@v1.0.0': 'const Semicolon = ";"', 'marks@v1.9.0': '' }));
    const wire = changed(
      'acme/wire',
      { 'wire.go': source('wire', [], '') },
      { 'wire.go': source('wire', ['acme.test/marks'], 'const Separator = marks.Semicolon') },
      { date },
    );
    const imports = ['gopkg.in/acme/wire.v2', 'acme.test/space'];
    const gateway = changed(
      'acme/gateway',
      {
        'vendor/acme.test/space/space.go': source('space', [], 'const One = " "'),
        'join.go': source('gateway', [], ''),
        'tool/tool.go': source('tool', ['acme.test/unused'], ''),
      },
      {
        'join.go': source('gateway', imports, 'const Between = wire.Separator + space.One'),
        'join_test.go': source('gateway', ['testing'], goTest('TestBetween', 'Between == "; "')),
      },
      { date },
    );

    const { passingWith } = await setUp([gateway, wire], { GOPROXY: proxy.url, GOSUMDB: 'off' });

    expect(await passingWith('gateway', 'wire')).toEqual(['gateway::github.com/acme/gateway::TestBetween']);
    expect(await passingWith('gateway')).toEqual([]);
    expect(proxy.requests.filter((url) => /wire|space|unused/.test(url))).toEqual([]);
  },
);

test('a server that a sibling can only run is built onto the PATH, and a huge package runs its nearest tests', async () => {
  const many = Array.from({ length: 200 }, (_, index) => goTest(`TestOld${index}`, 'true')).join('\n');
  const server = changed(
    'acme/server',
    {
      'go.mod': goMod('server'),
      'cmd/served/main.go': source('main', [], 'func main() {}'),
      'core/old_test.go': source('core', [], many),
    },
    {
      'core/pause.go': source('core', [], ''),
      'core/pause_test.go': `//go:build slow && linux\n\n${source('core', [], goTest('TestPause', 'true'))}`,
    },
    { date: '2023-09-21T00:00:00Z' },
  );
  const client = changed('acme/client', { 'README.md': 'a' }, { 'README.md': 'b' }, { date: '2023-09-21T00:00:00Z' });

  const { manifest } = await planned([server, client]);

  expect(manifest.environment.image).toBe('golang:1.21');
  expect(manifest.environment.env.PATH).toContain('/programs/server');
  expect(manifest.repos.server.build).toMatch(/programs\/server\/ \.\/cmd\/served/);
  expect(manifest.suites[0].run).toContain("-tags slow -run '^(TestPause)$' ./core");
});

test.each([
  ['2015-01-01', 16],
  ['2023-07-31', 20],
  ['2023-09-01', 21],
  ['2026-04-02', 26],
])('the Go of %s is 1.%i', (date, minor) => expect(goMinorAt(new Date(date))).toBe(minor));

test('tests and tags are read past comments and other strings', () => {
  expect([...testsIn('func TestMain(m *M) {}\nfunc TestA(t *T) {}\nfunc ExampleB() {\n\tf()\n}\n').keys()]).toEqual([
    'TestA',
    'ExampleB',
  ]);
  expect(tagsOf('//go:build !windows && go1.20 && unix\n')).toEqual([]);
});
