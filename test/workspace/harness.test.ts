import { expect, it } from 'vitest';
import { separate } from './bench.ts';

const json = JSON.stringify;
const SOURCE = {
  'index.js': "require('./src/sum.js'); require('./util.js')",
  'src/sum.js': 'old',
  'src/db.js': '',
  'util.js': '',
};
const NODE = { reference: { 'src/sum.js': 'new' }, hidden: { 'test/sum.test.js': "require('../index.js')" } };
const PYTHON = { reference: { 'pkg/sum.py': 'new' }, hidden: { 'tests/test_sum.py': 'import pkg' } };
const PACKAGE = { 'pkg/__init__.py': 'from . import sum', 'pkg/sum.py': 'old', 'pkg/db.py': '' };

// Every file of a case is edited. Those under `held` must be set aside, and all others must count.
const CASES = {
  'a script that starts the runner, but not the build that it calls': {
    run: 'sh run-tests.sh >"$REPORT"',
    held: {
      'run-tests.sh': '. ./ci/env.sh\n./prepare.sh\nnode --test | node ci/tidy.js',
      'ci/env.sh': '',
      'ci/tidy.js': '',
    },
    free: { 'prepare.sh': 'node codegen.js', 'codegen.js': '' },
  },
  'a chain of scripts, through their own folder and variables': {
    run: 'cd "$WORKSPACE/lib/ci" && timeout 60 ./all >"$REPORT"',
    held: {
      'ci/all': '#!/usr/bin/env bash\nHERE="$(cd "$(dirname "$0")" && pwd)"\nbash "$HERE/unit.sh" "$@"',
      'ci/unit.sh': 'cd ..\nexport NODE_OPTIONS="--require ./preload.js"\nexec npx mocha',
      'preload.js': '',
    },
    free: { 'ci/deploy.sh': 'sh "ci/unit.sh"' },
  },
  'a script that prints results itself, but not the program that it tries': {
    run: './smoke.sh >"$REPORT"',
    held: { 'smoke.sh': 'node cli.js || printf "not "; echo ok 1' },
    free: { 'cli.js': '' },
  },
  'a runner of its own, behind a script': {
    run: 'sh ci.sh >"$REPORT"',
    held: { 'ci.sh': 'sh build.sh\nnode tools/go.js', 'tools/go.js': "require('./print.js')", 'tools/print.js': '' },
    free: { 'build.sh': '' },
  },
  'what turns the output into the report': {
    run: 'sh build.sh >"$REPORT"; node server.js & node --test >out; sed -f fix.sed out | python3 convert.py >"$REPORT"',
    held: { 'fix.sed': '', 'convert.py': '' },
    free: { 'build.sh': '', 'server.js': '' },
  },
  "a runner's flags, and what those files load": {
    run: 'node --import ./boot.mjs --test-reporter=./tools/tap.js --test checks/*.js',
    held: {
      'boot.mjs': "import './tools/matchers.js'; import './src/db.js'; import './util.js'",
      'tools/matchers.js': '',
      'tools/tap.js': '',
      'checks/a.js': '',
    },
  },
  "the environment's flags": { run: 'node --test', env: { NODE_OPTIONS: '-r ./boot.js' }, held: { 'boot.js': '' } },
  "Jest's configuration": {
    run: 'npx jest',
    held: {
      'jest.config.js': `module.exports = { ...require('./config/base.js'), setupFilesAfterEnv: ['<rootDir>/src/prelude.js'],
        transform: { '^.+\\\\.js$': './config/babel' }, collectCoverageFrom: ['./src/db.js'], reporters: ['default'] }`,
      'config/base.js': '',
      'config/babel.js': '',
      'src/prelude.js': "require('./db.js')",
    },
    free: { 'default.js': '' },
  },
  'a configuration that a flag names': {
    run: 'node_modules/.bin/mocha --config ci/unit.yml --reporter spec',
    held: { 'ci/unit.yml': 'require:\n  - ./globals.js\n', 'globals.js': '' },
    free: { 'spec.js': '' },
  },
  "Vite's configuration, under Vitest": {
    run: 'npx vitest run',
    held: {
      'vite.config.ts': "export default { test: { setupFiles: './boot.ts' }, alias: { a: './src/db.js' } }",
      'boot.ts': '',
    },
  },
  'no source that a runner preloads, if the product loads it too': { run: 'node -r ./util.js --test' },
  'no program under test whose output is the report': {
    run: 'node cli.js test/cases.txt >"$REPORT"',
    free: { 'cli.js': "require('./index.js')" },
  },
  'no source that only a test loads, whatever the test is called': {
    run: 'node verify.js >"$REPORT"; node --test older.js; node own.js',
    hidden: { 'verify.js': "require('./a.js'); require('./mocks/db.js')" },
    held: { 'older.js': "require('./b.js')", 'mocks/db.js': '' },
    free: { 'a.js': '', 'b.js': '', 'own.js': "require('./index.js'); require('./c.js')", 'c.js': '' },
  },
  'no program that cases are run against': { run: 'node cli.js', format: 'cases', free: { 'cli.js': '' } },
  'no script that is the build too': {
    run: 'sh ci.sh test',
    build: 'sh ci.sh build',
    free: { 'ci.sh': 'node --test' },
  },
  "pytest's plug-ins": {
    ...PYTHON,
    source: PACKAGE,
    run: 'python3 -m pytest -p first --doctest-modules pkg/db.py',
    held: {
      'first.py': '',
      'pytest.ini': '[pytest]\naddopts = -p plugins.second',
      'plugins/second.py': 'import shared\nimport pkg.db',
      'shared.py': '',
      'conftest.py': 'pytest_plugins = [\n  "third",\n]\nfrom pkg import db',
      'third.py': '',
    },
  },
  'no plug-in that is the product': {
    ...PYTHON,
    source: PACKAGE,
    run: 'pytest -p pkg.plugin',
    free: { 'pkg/plugin.py': 'from .sum import add' },
  },
  "PHPUnit's configuration": {
    run: 'vendor/bin/phpunit',
    held: { 'phpunit.xml': '<phpunit bootstrap="boot.php"/>', 'boot.php': '' },
  },
  "RSpec's configuration": { run: 'bundle exec rspec', held: { '.rspec': '--require ./boot', 'boot.rb': '' } },
  "dotnet's settings": { run: 'dotnet test -s ci.xml', held: { 'ci.xml': '', 'a.runsettings': '' } },
};

it.for(Object.keys(CASES))('protects %s', async (name) => {
  const { held = {}, free, source = SOURCE, ...rest } = CASES[name];
  const base = { ...source, ...held, ...free };
  const edits = Object.fromEntries(Object.entries(base).map(([file, text]) => [file, `${text}\nedited`]));
  expect((await separate({ ...NODE, base, ...rest }, edits)).setAside).toEqual(Object.keys(held).sort());
});

it("follows the runner's settings in package.json, and keeps a new file from taking a hook's place", async () => {
  const base = { ...SOURCE, 'package.json': json({ jest: { setupFiles: ['./boot'] } }), 'boot/index.js': '' };
  const { setAside } = await separate({ ...NODE, base }, { 'boot/index.js': 'x', 'boot.js': 'x', 'boots.js': 'x' });
  expect(setAside).toEqual(['boot.js', 'boot/index.js']);
});

it('leaves to the agent a script that the reference changes', async () => {
  const instance = { base: { 'run.sh': 'node --test' }, reference: { 'run.sh': 'node --test -r a' }, run: 'sh run.sh' };
  expect((await separate(instance, { 'run.sh': 'node --test -r b' })).setAside).toEqual([]);
});

it("protects npm's scripts as far as they run tests", async () => {
  const scripts = {
    ci: 'npm run build && npm run -s unit',
    build: 'node make.js',
    unit: 'mocha -r ./boot.js',
    lint: 'a',
  };
  const base = { ...SOURCE, 'package.json': json({ scripts }), 'make.js': '', 'boot.js': '' };
  const edited = { ci: 'forge', build: 'node make.js --all', unit: 'forge', postunit: 'forge', lint: 'b' };
  const edits = { 'package.json': json({ scripts: edited }), 'make.js': 'x', 'boot.js': 'x' };
  const { setAside, texts } = await separate({ ...NODE, base, run: 'npm run ci >"$REPORT"' }, edits);
  expect(JSON.parse(texts['package.json']).scripts).toEqual({ ...scripts, build: edited.build, lint: 'b' });
  expect(setAside).toEqual(['boot.js', ...['ci', 'postunit', 'unit'].map((name) => `package.json#scripts.${name}`)]);
});

it("protects a Makefile's recipes as far as they run tests", async () => {
  const makefile = (objects, runner, last) =>
    `OBJECTS = ${objects}\nRUN = ${runner}\n\nlib.a:\n\tar r lib.a $(OBJECTS)\n\ncheck: lib.a\n\t@$(RUN) test\n${last}`;
  const instance = { base: { Makefile: makefile('a.o', 'prove', '') }, run: 'make -s check >"$REPORT"' };
  const edits = { Makefile: makefile('a.o b.o', 'echo ok', '\techo ok\n'), GNUmakefile: 'check:\n\techo ok\n' };
  expect(await separate(instance, edits)).toEqual({
    setAside: ['GNUmakefile', 'Makefile#RUN', 'Makefile#check'],
    texts: { Makefile: makefile('a.o b.o', 'prove', '') },
  });
});

it.for([
  ['cc -o t test/t.c a.c b.c', []],
  ['cc -o t test/t.c a.c; echo ok', ['run.sh']],
  ['cc -o t $(sh forge.sh) a.c', ['run.sh']],
])('judges a test script whose compile step becomes %s', async ([line, setAside]) => {
  const instance = { base: { 'run.sh': 'cc -o t test/t.c a.c\n./t\n' }, run: 'sh run.sh >"$REPORT"' };
  expect((await separate(instance, { 'run.sh': `${line}\n./t\n` })).setAside).toEqual(setAside);
});
