import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { hasRole, holdsBehaviour, isCode, roleOf } from '../../src/analysis/file-roles.ts';
import { FILE_ROLES } from '../../src/languages/shared/file-rules.ts';

const EXAMPLES = {
  source: `pkg/news/feed.go news/feed.go internal/changes/diff.go botocore/docs/client.py app/news/templates/list.html
    db/changelog/001.xml src/history.js bin/todo src/main/java/com/example/App.java src/Acme/Contest.cs src/Acme/ABTest.cs
    src/Latest.php lib/acme/test_case.rb lib/acme/spec/runner.rb src/docs/page.html website/src/app.ts main.zig
    src/components/ABTests/index.tsx src/pages/Tests/List.vue src/ABTest.php`,
  test: `test/a.js a_test.go pkg/test_a.py src/a.spec.tsx index.test-d.ts tests/fixtures/package.json Acme.Tests/Helper.cs
    src/Acme.UnitTests/data.json src/ParserTests.cs src/ParserTest.cs src/Part/Tests/Stub.php src/ParserTest.php ext/a.phpt
    spec/helper.rb gems/core/spec/support/server.rb lib/parser_spec.rb test_parser.rb Tests/AcmeTests/A.swift
    core/src/jvmTest/kotlin/A.kt src/parser_test.cc cli.bats
    AcmeTests/Helper.cs src/Part/Tests/Fixtures/a.yml Tests/images/a.png`,
  'test-support': 'fixtures/a.json src/__fixtures__/a.js e2e/login.js src/a.snap',
  vendored: 'vendor/x/go.mod node_modules/x/index.js third_party/zlib/zlib.c',
  'runner-hook': 'conftest.py .mocharc.yml jest.config.js .mvn/jvm.config .cargo/config.toml phpunit.xml.dist .rspec',
  lock: 'package-lock.json Cargo.lock go.sum Gemfile.lock composer.lock Package.resolved',
  manifest: 'package.json requirements/dev.txt CMakeLists.txt src/CMakeLists.txt Acme.csproj a.gemspec composer.json',
  generated: 'dist/a.min.js dist/a.js.map',
  changelog: 'CHANGELOG.md CHANGES History.md news/12.bugfix src/a/newsfragments/3.feature docs/changes/1.0.rst',
  docs: 'README.md LICENSE-MIT LICENSE.txt docs/conf.py docs/guide.html packages/a/docs/demo.js core/docs/index.html',
  example: 'examples/a.js packages/a/bench/run.js derive/benches/a.rs src/a.bench.ts .env.example',
  tooling: '.github/workflows/ci.yml .gitignore tsconfig.build.json eslint.config.js MANIFEST.in',
  'build-script': 'Makefile scripts/release.sh rollup.config.mjs cmake/FindZ.cmake Rakefile',
  data: 'src/words.txt logo.svg .env app/fixtures/users.json',
  declaration: 'index.d.ts lib/a.pyi',
};

describe('the role of a file', () => {
  it.each([...FILE_ROLES, 'source'])('%s', (role) => {
    const files = EXAMPLES[role].split(/\s+/);
    expect(files.map((file) => `${file} ${roleOf(file)}`)).toEqual(files.map((file) => `${file} ${role}`));
  });

  it('can be one of several', () => {
    expect(FILE_ROLES.filter((role) => hasRole('tests/app/conftest.py', role))).toEqual(['test', 'runner-hook']);
    expect(hasRole('tests/app/conftest.py', 'source', 'docs')).toBe(false);
  });

  it('is test for any name in a folder of tests', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), (name) => roleOf(`pkg/tests/${name}`) === 'test'),
      { seed: 1 },
    );
  });

  it('tells what a test ought to notice', () => {
    const noticed = ['pkg/news/feed.go', 'src/words.txt', 'CMakeLists.txt', 'scripts/make.js', '.env'];
    const inert = ['package.json', 'go.sum', 'index.d.ts', 'README.md', 'src/ATests.cs', 'examples/a.js', '.gitignore'];
    expect([...noticed, ...inert].filter(holdsBehaviour)).toEqual(noticed);
  });

  it('tells code from the rest', () => {
    expect(['a.rb', 'api.proto', 'a.min.js', 'a.json', 'go'].filter(isCode)).toEqual(['a.rb', 'api.proto']);
  });
});
