import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { isTestPath } from '../../src/analysis/file-roles.ts';
import { loadImportReader } from '../../src/analysis/outline.ts';
import { planInstance } from '../../src/build/plan.ts';
import { recipeSchema } from '../../src/build/recipes.ts';
import { portsInLine } from '../../src/build/services/ports.ts';
import { standaloneRepos } from '../../src/build/standalone.ts';
import { allEcosystems, isManifest, packagesIn } from '../../src/languages/index.ts';
import { folder } from '../support/files.ts';
import { lacks } from '../support/machine.ts';

const importsIn = await loadImportReader(['a.py', 'a.go', 'a.js']);

function repo(name, before, after) {
  const snapshot = (files) => {
    const texts = new Map(Object.entries(files));
    const packages = packagesIn(new Map([...texts].filter(([file]) => isManifest(file))));
    return { files: [...texts.keys()], text: (file) => texts.get(file), packages, importsIn, submodules: new Map() };
  };
  const paths = Object.keys(after);
  const changed = { solution: paths.filter((file) => !isTestPath(file)), tests: paths.filter(isTestPath) };
  const sides = { base: snapshot(before), head: snapshot({ ...before, ...after }) };
  return { name, repo: `acme/${name}`, date: new Date('2024-06-01'), ...sides, ...changed };
}

const MAIN = `package main
const defaultPort = 7411
func main() {
  flag.Int("port", defaultPort, "")
  flag.String("requirepass", "", "")
  flag.Bool("streams", false, "")
  flag.Bool("daemonize", false, "")
  net.Listen("tcp", address)
}
`;

function server(more = {}, after = {}) {
  const files = { 'go.mod': 'module example.com/tally-server/v2\ngo 1.21\n', 'main.go': MAIN, ...more };
  return repo('tally-server', files, { 'count.go': 'package main\n', ...after });
}

function client(helper, more = {}) {
  const files = {
    'pyproject.toml': '[project]\nname = "pytally"\n',
    'pytally/__init__.py': 'def connect(host="localhost", port=7411): pass\n',
    'tests/conftest.py': helper,
    ...more,
  };
  return repo('pytally', files, { 'pytally/count.py': 'x = 1\n', 'tests/test_count.py': 'def test_it(): pass\n' });
}

function plan(repos, recipes = {}) {
  const parsed = Object.entries(recipes).map(([name, recipe]) => [name, recipeSchema.parse(recipe)]);
  const change = { repos, date: new Date('2024-06-01'), tests: 'related' };
  const result = planInstance(change, allEcosystems(), Object.fromEntries(parsed));
  const { workspace, ...services } = parse(result.compose ?? 'services: {}').services;
  return { ...result, ...result.environment, services, runs: Object.values(services).map(({ command }) => command[2]) };
}

describe('a client whose tests expect a server', () => {
  test('gets it on the port that both know, and is recorded as reaching it', () => {
    const { services, reaches, gaps, builds } = plan([client(''), server()]);
    expect(services).toMatchObject({
      'tally-server': { network_mode: 'service:workspace', command: ['lockstep-serve', '7411', 'tally-server'] },
    });
    expect([reaches, gaps]).toEqual([{ pytally: ['tally-server'], 'tally-server': [] }, {}]);
    expect(builds['tally-server']).toContain('/programs/tally-server/');
  });

  test.each([
    [5000, []],
    [7411, ['tally']],
  ])('gets a program that is built on it only where its port, %i, is no common one', (port, started) => {
    const framework = repo(
      'tally',
      {
        'pyproject.toml':
          '[project]\nname = "tally"\ndependencies = ["pytally"]\n[project.scripts]\ntally = "tally:main"\n',
        'tally/__init__.py': `def main(port=${port}): serve(port)\n`,
      },
      { 'tally/count.py': 'x = 1\n' },
    );
    const library = client(`URL = "http://localhost:${port}"`, { 'README.md': 'Tally is built on this.' });
    expect(plan([library, framework]).runs).toEqual(started);
    expect(plan([client(`mock.bind(("localhost", ${port}))`), framework]).runs).toEqual([]);
  });

  test('gets it on the first port of its own scripts too, and no replica', () => {
    const Makefile = 'PORT := 7500\nREPLICA_PORT := 7501\nstart:\n\ttally-server --port ${PORT}\n';
    expect(plan([server(), client('PORT = 7500\nREPLICA_PORT = 7501', { Makefile })]).runs).toEqual([
      'tally-server --port 7500',
      'tally-server',
    ]);
  });

  test.each([
    ['a script', { 'ci/start.sh': 'tally-server --daemonize \\\n --streams --requirepass s3cret &\n' }],
    ['a container', { Makefile: 'up:\n\tdocker run -d -p 7411:7411 tally:2 --streams --requirepass=s3cret\n' }],
    [
      'a Compose file',
      {
        'compose.yaml': JSON.stringify({
          services: {
            other: { image: 'tally', command: '--requirepass another', ports: ['7412:7411'] },
            main: { image: 'tally', command: '--streams --requirepass s3cret --unknown', ports: ['7411:7411'] },
          },
        }),
      },
    ],
  ])('has it started with the options and the password of %s', (_, files) => {
    const { runs } = plan([server(), client('connect().auth("s3cret")', files)]);
    expect(runs).toEqual(['tally-server --streams --requirepass s3cret']);
  });

  test('has the password of its settings only if the tests use it', () => {
    const files = { 'tally.conf': 'port 7411\nrequirepass s3cret\n' };
    expect(plan([server(), client('auth("s3cret")', files)]).runs).toEqual(['tally-server --requirepass s3cret']);
    expect(plan([server(), client('', files)]).runs).toEqual(['tally-server']);
  });

  test('gets no option that the change brings, which would stop the unpatched server', () => {
    const changed = server({}, { 'main.go': `${MAIN}var _ = flag.Bool("counting", false, "")` });
    expect(plan([changed, client('', { 'start.sh': 'tally-server --counting\n' })]).runs).toEqual(['tally-server']);
  });

  test('is told where it is by the variables of its CI, and the server by the one that its README sets', () => {
    const main =
      'package main\nconst setting = "COUNTER_PORT"\nfunc main() { net.Listen("tcp", os.Getenv(setting)) }\n';
    const counter = server({ 'main.go': main, 'README.md': 'export OTHER_PORT=3000\nexport COUNTER_PORT=3000\n' });
    const ci = [
      'API_URL: http://tally:3000/v2',
      'LOCAL_PORT: 3000',
      'MIRROR_URL: http://tally:3001',
      'DB_URL: http://db:3000',
      'UNREAD_URL: http://tally:3000',
    ].join('\n');
    const helper = 'load(["API_URL", "LOCAL_PORT", "MIRROR_URL", "DB_URL"])';
    const { env, services } = plan([counter, client(helper, { '.gitlab-ci.yml': ci })]);
    expect(services['tally-server'].environment).toEqual({ COUNTER_PORT: '3000' });
    expect(Object.entries(env).filter(([name]) => /_(URL|PORT)$/.test(name))).toEqual([
      ['API_URL', 'http://127.0.0.1:3000/v2'],
      ['LOCAL_PORT', '3000'],
    ]);
  });

  test('gets the variables without which they skip, and keeps their defaults', () => {
    const helper = `url = os.environ["TALLY_URL"]
port = os.environ.get("TALLY_PORT", 7411)
version = os.getenv("TALLY_VERSION")
if not os.environ.get("LIVE"): pytest.skip()
if not os.environ.get("HUGE"): pytest.skip()
if os.environ.get("TALLY_BRANCH") != "main": pytest.skip()
@unittest.skipUnless(os.getenv("TALLY_EDITION") == "full", "")
if os.getenv("TALLY_MODE") == "slim": pytest.skip()`;
    const { env } = plan([server(), client(helper, { '.github/workflows/ci.yml': 'env:\n  LIVE: true\n' })]);
    expect(env).toMatchObject({
      TALLY_URL: 'http://127.0.0.1:7411',
      TALLY_VERSION: '99.0.0',
      TALLY_BRANCH: 'main',
      TALLY_EDITION: 'full',
      LIVE: 'true',
    });
    expect([env.TALLY_PORT, env.HUGE, env.TALLY_MODE]).toEqual([undefined, undefined, undefined]);
  });
});

describe('a client whose tests start the server', () => {
  test.each([
    'subprocess.Popen(["tally-server", "-p", "7411"])',
    'os.system(f"{prefix}tally-server -p {port}")',
    'subprocess.run([os.environ["TALLY_SERVER_BIN"]])',
  ])('gets no service that would take its port: %s', (helper) => {
    const { compose, reaches, env, suites } = plan([server(), client(helper)]);
    expect([compose, reaches.pytally]).toEqual([undefined, ['tally-server']]);
    expect(env.PATH).toMatch(/^\$WORKSPACE\/.lockstep\/services\/bin:/);
    expect(suites.at(-1).run).toMatch(/^lockstep-require /);
  });

  test('is seen to, where they are one file beside its source', () => {
    const { compose, reaches } = plan([server(), client('', { 'tests.py': 'subprocess.Popen(["tally-server"])' })]);
    expect([compose, reaches.pytally]).toEqual([undefined, ['tally-server']]);
  });

  test('finds it where a download of its source would lie', () => {
    const helper = `subprocess.Popen([join("build", "tally", "bin", "tally-server"), join("build", "tally", "tally.conf")])`;
    const { setup } = plan([server({ 'tally.conf': '' }), client(helper)]);
    expect(setup).toContain('../../../../.lockstep/services/bin/tally-server ./pytally/build/tally/bin/tally-server');
    expect(setup).toContain('../../../tally-server/tally.conf ./pytally/build/tally/tally.conf');
  });

  test('has it drop root only if it refuses root', () => {
    const refusing = server({ 'user.go': 'package main\nif os.Geteuid() == 0 { die("cannot run as root") }' });
    const drops = (first) => /^as_nobody "/m.test(plan([first, client('')]).setup);
    expect([drops(refusing), drops(server())]).toEqual([true, false]);
  });
});

test('tests that load the server, or that know nothing of it, get none', () => {
  const inProcess = repo(
    'tally.go',
    { 'go.mod': 'module example.com/tally.go\n', 'a.go': 'package tally\nconst port = 7411\n' },
    { 'a_test.go': 'package tally\nimport "example.com/tally-server/v2/test"\nfunc TestA(t *testing.T) {}\n' },
  );
  const stranger = client('', { 'pytally/__init__.py': '' });
  for (const other of [inProcess, stranger]) expect(plan([server(), other]).env.PATH).not.toContain('services');
});

test('a client runs its changed test files alone, since each test waits on the server', () => {
  const near = { 'tests/test_near.py': 'import pytally.count\ndef test_it(): pass\n' };
  const runsNear = (repos) => plan(repos).suites.at(-1).run.includes('test_near.py');
  expect([runsNear([server(), client('', near)]), runsNear([client('', near)])]).toEqual([false, true]);
});

test('a Go server whose change edits hundreds of tests runs those that grow most', () => {
  const tests = (helper) =>
    Array.from({ length: 200 }, (_, index) => `func TestOld${index}(t *testing.T) {\n\t${helper}(t)\n}\n`).join('');
  const added = 'func TestCount(t *testing.T) {\n\tcount(t)\n}\n';
  const edited = server(
    { 'main_test.go': `package main\n${tests('run')}` },
    { 'main_test.go': `package main\n${tests('start')}${added}` },
  );
  const chosen = (repos) => plan(repos).suites[0].run.match(/Test(Old\d+|Count)/g);
  expect(chosen([edited, client('')])).toHaveLength(25);
  expect(chosen([edited, client('')])).toContain('TestCount');
  expect(chosen([edited])).toHaveLength(201);
});

test('a Go client runs its changed specs and the nearest, and a tool of its own does not make it a server', () => {
  const specs = (...titles) =>
    `package tally\nimport . "github.com/onsi/ginkgo"\n${titles.map((title) => `It("${title}", func() {})\n`).join('')}`;
  const far = Array.from({ length: 30 }, (_, index) => `far ${index}`);
  const before = {
    'go.mod': 'module example.com/go-tally\n',
    'tally.go': 'package tally\nconst port = 7411\nfunc (s *Sub) listen() {}\n',
    'cmd/vet/main.go': 'package main\n',
    'main_test.go': 'package tally\nfunc TestAll(t *testing.T) { RunSpecs(t, "") }\nfunc TestOther(t *testing.T) {}\n',
    'count_test.go': specs(...far),
  };
  const { reaches, suites } = plan([server(), repo('go-tally', before, { 'count_test.go': specs(...far, 'a + b') })]);
  expect(reaches).toEqual({ 'go-tally': ['tally-server'], 'tally-server': [] });
  expect(suites.at(-1).run).toMatch(
    /-run '\^\(TestAll\)\$' -ginkgo.focus '\(far 11\|.*\|a \\\+ b\)\$' -ginkgo.reportFile /,
  );
});

test("a client's files of Mocha's root hooks are loaded with each test file", () => {
  const before = {
    'package.json': '{"name": "tally.js", "scripts": {"test": "mocha test/helpers/*.js test/*.js"}}',
    'index.js': 'exports.port = 7411;',
    'test/helpers/global.js': 'afterEach(() => flush());',
    'test/other/global.js': 'afterEach(() => flush());',
  };
  const { suites } = plan([server(), repo('tally.js', before, { 'test/count.js': "it('counts', () => {});" })]);
  expect(suites.at(-1).run).toContain('mocha test/helpers/global.js --reporter');
});

test("a server is built with the options of its client's scripts, even one that the change brings", () => {
  const before = {
    'configure.ac': 'AC_INIT([tally])',
    'Makefile.am': 'bin_PROGRAMS = tallyd',
    'main.c': 'int port = 7411; listen(0);',
  };
  const tally = repo('tally', before, { 'configure.ac': 'AC_INIT([tally])\nAC_ARG_ENABLE(tls, [--enable-tls])' });
  const { setup } = plan([tally, client('', { 'install.sh': 'cd tally && ./configure --enable-tls --enable-later' })]);
  expect(setup).toContain('"wished":["--enable-tls"]');
});

test("a client's tests run whatever marks its settings deselect", () => {
  const { suites } = plan([server(), client('', { 'pytest.ini': '[pytest]\naddopts = -m unit' })]);
  expect(suites.at(-1).run).toContain("--addopts=-m unit -m '");
});

test("a server's client never stands alone, since services start after those that do", () => {
  const last = repo('notes', { 'package.json': '{"name": "notes"}' }, { 'index.js': '1' });
  const standalone = (second) => standaloneRepos([server(), second, last], {}, plan([server(), second]).reaches);
  expect(standalone(client(''))).toEqual(['tally-server']);
  expect(standalone(client('subprocess.Popen(["tally-server"])'))).toEqual(['tally-server']);
  expect(standalone(client('', { 'pytally/__init__.py': '' }))).toEqual(['tally-server', 'pytally']);
});

test('a recipe states programs and services, or turns them off', () => {
  const recipes = {
    'acme/tally-server': { serves: { programs: { tallyd: './out/tallyd --quiet' }, unprivileged: true } },
    'acme/pytally': {
      services: [{ server: 'ACME/tally-server', run: 'tallyd --at "$AT"', port: 9, env: { AT: '9' } }],
    },
  };
  const { services, setup } = plan([server(), client('')], recipes);
  expect(services['tally-server']).toMatchObject({
    working_dir: '/workspace/tally-server',
    environment: { AT: '9' },
    command: ['lockstep-serve', '9', 'tallyd --at "$$AT"'],
  });
  expect(setup).toContain('set -- "$WORKSPACE"/tally-server/out/tallyd --quiet "$@"\nas_nobody');
  expect(spawnSync('sh', ['-n'], { input: setup }).status).toBe(0);
  expect(plan([server(), client('')], { 'acme/pytally': { services: [] } }).compose).toBeUndefined();
});

test("a package among a client's tests is installed, and linked to the server's checkout", () => {
  const engine = repo('engine', { 'package.json': '{"name": "engine"}', 'index.js': '' }, { 'index.js': '1' });
  const harness = {
    'tests/server/package.json': '{"private": true, "dependencies": {"engine": "1", "ws": "8"}}',
    'tests/server/server.js': "require('engine').listen(3000);",
  };
  const { setup, suites, reaches } = plan([engine, client('', harness)]);
  expect(setup.replace(/\s/g, '')).toContain('{"from":"pytally/tests/server","name":"engine","to":"engine"}');
  expect([suites.map(({ name }) => name), reaches.pytally]).toEqual([['pytally'], ['engine']]);
  const app = { ...harness, 'package.json': '{}', 'index.js': '' };
  const ofOneLanguage = repo('app', app, { 'package.json': '{"name": "app"}', 'a.test.js': "require('node:test');" });
  expect(plan([engine, ofOneLanguage]).reaches.app).toEqual([]);
});

test.skipIf(lacks('perl'))("a C server's changed scripts are a suite, with one test for each file", () => {
  const files = {
    Makefile: 'tallyd: main.c\n\t$(CC) -o tallyd main.c\n',
    'main.c': 'int port = 7411;\nint main() { listen(0, 1); }\n',
    'tests/cluster.tcl': '# --single PATTERN',
    'tests/driver.tcl': '# --clients COUNT --tags TAGS --single UNIT',
  };
  const scripts = { 't/good.t': 'print "ok 1\\n";', 't/bad.t': 'exit 1;', 'tests/support/util.tcl': 'test a {}' };
  const planFor = (tests) => plan([repo('tally', files, { 'count.c': '', ...tests }), client('')]);
  expect(planFor({ 'tests/unit/count.tcl': 'test a {}' }).suites[0].run).toContain(
    'driver.tcl --clients 1 --tags -slow --single unit/count\n',
  );

  const [suite] = planFor(scripts).suites;
  const built = Object.entries(scripts).map(([file, text]) => [`.lockstep/c/projects/tally/work/source/${file}`, text]);
  const WORKSPACE = folder(Object.fromEntries(built));
  spawnSync('sh', ['-c', suite.run], { env: { PATH: process.env.PATH, WORKSPACE, REPORT: `${WORKSPACE}/report` } });
  expect(readFileSync(`${WORKSPACE}/report`, 'utf8')).toBe('1..2\nok - t/good.t\nnot ok - t/bad.t\n');
});

test('only ports are read as ports', () => {
  expect(portsInLine('# Copyright 2019, import 5000 rows, v1.7411.0')).toEqual([]);
  fc.assert(
    fc.property(fc.string(), fc.integer({ min: 0, max: 200_000 }), (text, number) =>
      portsInLine(`${text} port ${number}`).every((port) => port > 1023 && port < 65536),
    ),
    { seed: 1 },
  );
});
