import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packagesIn } from '../../src/languages/index.ts';

const read = (files) => packagesIn(new Map(Object.entries(files)));
const brief = (files) =>
  read(files).map(({ name, version, dir, dependencies }) => [
    `${name} ${version} in "${dir}"`,
    ...dependencies.map((each) => [each.name, each.constraint, each.scope[0], each.commit].filter(Boolean).join(' ')),
  ]);

test('npm: workspaces, aliases and git pins are read, and fixtures and copies are not', () => {
  const app = {
    dependencies: { old: 'npm:@acme/wire@^1' },
    devDependencies: { jar: 'acme/jar#0123abc', tip: 'a/b#main' },
  };
  expect(
    brief({
      'packages/wire/package.json': '\uFEFF{"name":"@acme/wire","version":"2.0.0"}',
      'package.json': JSON.stringify(app),
      'esm/package.json': '{"type":"module"}',
      'test/fixtures/a/package.json': '{"name":"a"}',
      'node_modules/b/package.json': '{"name":"b"}',
    }),
  ).toEqual([
    [' undefined in ""', '@acme/wire npm:@acme/wire@^1 r', 'jar acme/jar#0123abc d 0123abc', 'tip a/b#main d'],
    ['@acme/wire 2.0.0 in "packages/wire"'],
  ]);
});

test('Python: pyproject.toml and requirements files make one project', () => {
  const pyproject = `[project]\nname = "My_App"\nversion = "1.0"\ndependencies = ["Wire.Core[fast] (>=2.1,<3) ; os_name=='posix'", "jar @ git+https://example.invalid/acme/jar.git@0123abcd"]
[project.optional-dependencies]\ntests = ["pytest"]\n[tool.poetry.group.x.dependencies]\nlid = { version = "^1.2" }`;
  expect(
    brief({
      'requirements/tests.txt':
        '-r base.txt\r\nwire_core==2.2 \\\r\n  --hash=sha256:00\r\n# no\r\n-e git+https://example.invalid/a/b.git@abcdef1#egg=Cup',
      'pyproject.toml': pyproject,
    }),
  ).toEqual([
    [
      'my-app 1.0 in ""',
      'wire-core >=2.1,<3 r',
      'jar git+https://example.invalid/acme/jar.git@0123abcd r 0123abcd',
      'pytest d',
      'lid ^1.2 d',
      'wire-core ==2.2 d',
      'cup git+https://example.invalid/a/b.git@abcdef1#egg=Cup d abcdef1',
    ],
  ]);
});

test('Python: setup.py and setup.cfg are read without being run', () => {
  expect(
    brief({
      'setup.py': `NEEDS = [\n 'wire[a]>=1', # why\n "jar"]\nsetup(name='app', version=find(), install_requires=NEEDS, extras_require={'x': ['lid<2']})`,
      'lib/setup.cfg':
        '[metadata]\nname = lib\n# why\nversion = attr: lib.v\n[options]\ninstall_requires =\n  wire>=2\n\n  jar\nzip_safe = no',
    }),
  ).toEqual([
    ['app undefined in ""', 'wire >=1 r', 'jar r', 'lid <2 d'],
    ['lib undefined in "lib"', 'wire >=2 r', 'jar r'],
  ]);
});

test('Go: a pseudo-version names its commit, and a replacement wins', () => {
  const mod = `module "example.invalid/app/v2"\nrequire (\n a.invalid/wire v0.1.1-0.20240101120000-0123456789ab // indirect\n a.invalid/jar v1.0.0\n)\nreplace a.invalid/jar => a.invalid/fork v1.1.0\nexclude a.invalid/jar v0.9.0`;
  expect(brief({ 'go.mod': mod })).toEqual([
    [
      'example.invalid/app/v2 undefined in ""',
      'a.invalid/wire v0.1.1-0.20240101120000-0123456789ab r 0123456789ab',
      'a.invalid/jar v1.1.0 r',
    ],
  ]);
});

test('Cargo: members inherit from the workspace, and a git patch wins', () => {
  expect(
    brief({
      'Cargo.toml': `[workspace.package]\nversion = "0.3.0"\n[workspace.dependencies]\nw = { package = "wire", version = "1.2" }\n[patch.crates-io]\njar = { git = "u", rev = "0123abc" }`,
      'app/Cargo.toml': `[package]\nname = "app"\nversion.workspace = true\n[dependencies]\nw.workspace = true\n[target.'cfg(unix)'.dev-dependencies]\njar = "1"`,
    }),
  ).toEqual([['app 0.3.0 in "app"', 'wire 1.2 r', 'jar u#0123abc d 0123abc']]);
});

test('Maven: modules inherit group, properties and managed versions', () => {
  const id = (name) => `<groupId>acme</groupId><artifactId>${name}</artifactId>`;
  expect(
    brief({
      'pom.xml': `<project>${id('root')}<version>2.10</version><properties><w>1.0</w><loop>\${loop}</loop></properties><dependencyManagement><dependencies><dependency>${id('wire')}<version>\${w}</version></dependency></dependencies></dependencyManagement></project>`,
      'app/pom.xml': `<project><parent>${id('root')}<version>2.10</version></parent><artifactId>app</artifactId><dependencies><dependency>${id('wire')}</dependency><dependency>${id('jar')}<version>\${loop}</version><scope>test</scope></dependency></dependencies></project>`,
    }),
  ).toEqual([
    ['acme:root 2.10 in ""'],
    ['acme:app 2.10 in "app"', 'acme:wire 1.0 r', 'acme:jar ${loop} d', 'acme:root 2.10 r'],
  ]);
});

test('no text makes a reader throw', () => {
  const paths = 'package.json pyproject.toml setup.py setup.cfg requirements.txt go.mod Cargo.toml pom.xml'.split(' ');
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json()), (text) => {
      for (const each of read(Object.fromEntries(paths.map((path) => [path, text])))) expect(each.dir).toBe('');
    }),
  );
});
