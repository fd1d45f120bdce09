import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { readImportable } from '../../src/exchange/import.ts';
import { testScriptOf } from '../../src/exchange/rows/harness.ts';
import { lockstep } from '../support/command.ts';
import { commit, diff, folder } from '../support/files.ts';
import { LOCAL } from '../support/instance.ts';
import { hasDocker, IMAGE, lacks } from '../support/machine.ts';

const calc = (add, sub = 'a - b') => ({
  'calc/__init__.py': `def add(a, b): return ${add}\ndef sub(a, b): return ${sub}\n`,
});
const BASE = calc('0');
const TESTS = {
  'tests/test_calc.py': `import unittest, calc
class T(unittest.TestCase):
    def test_add(self): self.assertEqual(calc.add(1, 2), 3)
    def test_sub(self):
        "Subtracts one from another."
        print("noise", flush=True)
        self.assertEqual(calc.sub(3, 2), 1)
    def test_unlisted(self): self.assertEqual(calc.add(-1, -1), -2)
`,
};
const TEST_PATCH = diff({}, TESTS);
const PATCHES = {
  right: diff(BASE, calc('a + b')),
  'fails-only-unlisted': diff(BASE, calc('abs(a + b)')),
  regresses: diff(BASE, calc('a + b', '0')),
  empty: '',
};
const RESULTS = { right: 'resolved', 'fails-only-unlisted': 'resolved', regresses: 'unresolved', empty: 'unresolved' };

let clone;
let base;
beforeAll(() => {
  clone = folder();
  base = commit(clone, BASE);
});

function evalScript(command, before = '') {
  const reset = `git checkout ${base} tests/test_calc.py`;
  const apply = `git apply -v - <<'EOF_1'\n${TEST_PATCH}\nEOF_1`;
  return `#!/bin/bash\nset -uxo pipefail\ncd /testbed\ngit status\n${before}\nrm -f tests/test_calc.py\n${reset}\n${apply}\n: '>>>>> Start Test Output'\n${command}\n: '>>>>> End Test Output'\n${reset}\n`;
}

const classicRow = (extra = {}) => ({
  instance_id: 'acme__calc-7',
  repo: 'acme/calc',
  base_commit: base,
  problem_statement: 'add gives 0',
  hints_text: 'return a + b',
  patch: PATCHES.right,
  test_patch: TEST_PATCH,
  FAIL_TO_PASS: '["tests/test_calc.py::T::test_add"]',
  PASS_TO_PASS: ['tests/test_calc.py::T::test_sub'],
  ...extra,
});

const scriptedRow = (extra = {}) =>
  classicRow({
    image: IMAGE,
    log_parser: 'parse_log_django',
    eval_script: evalScript('python3 -m unittest -v tests.test_calc'),
    FAIL_TO_PASS: ['test_add (tests.test_calc.T)'],
    PASS_TO_PASS: ['Subtracts one from another.', 'test_gone (tests.test_calc.T)'],
    ...extra,
  });

const fileOf = (rows) => `${folder({ 'rows.jsonl': rows.map((row) => JSON.stringify(row)).join('\n') })}/rows.jsonl`;

async function imported(rows, flags = [], out = folder()) {
  const args = ['import', fileOf(rows), '--clone', `acme/calc=${clone}`, '--out', out, '--json', ...flags];
  return { out, ...(await lockstep(args)) };
}

async function graded(out, predictions, flags = LOCAL) {
  const { json, stderr } = await lockstep([
    'grade',
    fileOf(predictions),
    '--instances',
    out,
    '--out',
    folder(),
    '--json',
    ...flags,
  ]);
  expect(json?.trials.length, stderr).toBeGreaterThan(0);
  return Object.fromEntries(json.trials.map(({ agent, status }) => [agent, status]));
}

const predictionsOf = (names) =>
  names.map((name) => ({ instance_id: 'acme__calc-7', model_name_or_path: name, model_patch: PATCHES[name] }));
const verified = async (out, flags = LOCAL) =>
  (await lockstep(['verify', out, '--repeat', '1', '--json', ...flags])).json.instances;

describe.skipIf(lacks('python3', 'bash'))('a row with its own script', () => {
  it('is graded by its lists, and by no other test', async () => {
    const { out } = await imported([scriptedRow()]);
    expect(readFileSync(`${out}/acme__calc-7/task.md`, 'utf8')).toBe('add gives 0\n');
    const [verification] = await verified(out);
    expect(verification).toMatchObject({
      verdict: 'valid',
      warnings: expect.arrayContaining([expect.stringContaining('test_gone')]),
    });
    expect(Object.values(verification.tests).map(({ role }) => role)).toEqual(['guard', 'target']);
    const stray = { instance_id: 'other', model_patch: null };
    expect(await graded(out, [...predictionsOf(Object.keys(PATCHES)), stray], [...LOCAL, '--skip-unknown'])).toEqual(
      RESULTS,
    );
  });

  it('is rejected when the reference does not pass a test that it lists', async () => {
    const { out } = await imported([
      scriptedRow({ FAIL_TO_PASS: ['test_add (tests.test_calc.T)', 'test_mul (tests.test_calc.T)'] }),
    ]);
    expect(await verified(out)).toMatchObject([
      { verdict: 'broken-reference', reason: expect.stringContaining('test_mul') },
    ]);
  });

  it.skipIf(!hasDocker)(
    "tests the patched code where the image installed its own, and keeps the image's builds",
    async () => {
      const { out } = await imported([
        scriptedRow({
          eval_script: evalScript(
            'test -f /testbed/built && test ! -e /testbed/sub/.git && cd / && python3 -m unittest -v tests.test_calc',
            'export PYTHONPATH=/testbed',
          ),
        }),
      ]);
      const dir = `${out}/acme__calc-7`;
      const manifest = readFileSync(`${dir}/instance.yaml`, 'utf8');
      writeFileSync(`${dir}/instance.yaml`, manifest.replace(/image: .*/, 'dockerfile: Dockerfile'));
      writeFileSync(
        `${dir}/Dockerfile`,
        `FROM ${IMAGE}\nRUN mkdir -p /testbed/.git /testbed/sub && touch /testbed/built /testbed/sub/.git\n`,
      );
      expect(await verified(out, ['--sandbox', 'docker'])).toMatchObject([{ verdict: 'valid' }]);
    },
  );
});

it.skipIf(lacks('pytest'))('runs a row without a script by the files that it lists', async () => {
  const { out } = await imported([classicRow()]);
  expect(await verified(out)).toMatchObject([{ verdict: 'valid' }]);
  expect(await graded(out, predictionsOf(['right', 'regresses']))).toEqual({
    right: 'resolved',
    regresses: 'unresolved',
  });
});

it.skipIf(lacks('npm'))('infers the environment of a Multi-SWE-bench row, and grades its predictions', async () => {
  const manifest = {
    name: 'calc',
    version: '1.0.0',
    scripts: { test: 'node --test' },
    engines: { node: process.versions.node },
  };
  const start = { 'package.json': JSON.stringify(manifest), 'index.js': 'exports.two = 1;\n' };
  const repo = folder();
  const fix = (value) => diff(start, { ...start, 'index.js': `exports.two = ${value};\n` });
  const pull = { org: 'acme', repo: 'js', number: 3 };
  const row = {
    ...pull,
    title: 'Set two to 2',
    base: { sha: commit(repo, start) },
    resolved_issues: [{ number: 1, title: 'two is wrong', body: null }],
    fix_patch: fix(2),
    test_patch: diff(
      {},
      {
        'test/two.test.js':
          "require('node:test')('is two', () => require('node:assert').equal(require('..').two, 2));\n",
      },
    ),
    n2p_tests: { 'test/two.test.js:is two': { run: 'NONE', test: 'FAIL', fix: 'PASS' }, 'of another row': null },
  };
  const { out } = await imported([row], ['--clone', `acme/js=${repo}`]);
  expect(readFileSync(`${out}/acme__js-3/task.md`, 'utf8')).toBe('# two is wrong\n');
  expect(await verified(out)).toMatchObject([{ verdict: 'valid' }]);
  const predictions = [2, 3].map((value) => ({
    ...pull,
    number: '3',
    model_name_or_path: `gives ${value}`,
    fix_patch: fix(value),
  }));
  expect(await graded(out, predictions)).toEqual({ 'gives 2': 'resolved', 'gives 3': 'unresolved' });
});

it('goes on past a row that it cannot import, and overwrites nothing', async () => {
  const rows = [
    scriptedRow(),
    classicRow({ instance_id: 'stale', patch: diff(calc('1'), calc('2')) }),
    scriptedRow({ instance_id: 'lenient', eval_type: 'fail_only' }),
  ];
  const { out, status, json } = await imported(rows);
  expect(status).toBe(2);
  expect(json.instances).toMatchObject([
    { status: 'imported' },
    { status: 'failed', reason: expect.stringMatching(/rows\.jsonl:2: its patch does not apply/) },
    { status: 'failed', reason: expect.stringContaining('fail_only') },
  ]);
  expect(existsSync(`${out}/stale`)).toBe(false);
  expect((await imported(rows, ['--id', 'acme__*,acme__calc-{7,8}'], out)).json.instances).toMatchObject([
    { status: 'unchanged' },
  ]);
  expect((await imported([scriptedRow({ problem_statement: 'other' })], [], out)).stderr).toContain(
    'exists, and differs',
  );
});

it.for([
  [{ instance_id: '../up' }, /rows\.jsonl:1: instance_id: may hold only/],
  [{ FAIL_TO_PASS: 'test_a' }, /FAIL_TO_PASS: must be a list/],
  [{ base_commit: undefined }, /base_commit: is missing/],
  [{ patch: '' }, /patch: is empty/],
])('refuses a bad row by file and line (%#)', async ([extra, message]) => {
  await expect(readImportable([fileOf([classicRow(extra)])])).rejects.toThrow(message);
});

it('takes a time with no zone for UTC, wherever it is read', async () => {
  const file = fileOf([scriptedRow({ created_at: '2022-05-19 23:50:06' })]);
  const out = folder();
  await lockstep(['import', file, '--out', out], { env: { TZ: 'Asia/Tokyo' } });
  expect(readFileSync(`${out}/acme__calc-7/instance.yaml`, 'utf8')).toContain('2022-05-19T23:50:06.000Z');
});

it('reads Parquet as pyarrow writes it, and says when a file is cut short', async () => {
  const file = 'test/exchange/fixtures/rows.parquet';
  expect((await readImportable([file])).map(({ value }) => value)).toMatchObject([
    { id: 'acme__calc-1', failToPass: ['a'], passToPass: [], statement: '# Bad\n\nIt is.' },
    { id: 'acme__calc-2', failToPass: ['b'] },
  ]);
  const cut = `${folder({ cut: readFileSync(file).subarray(0, 200) })}/cut`;
  await expect(readImportable([cut])).rejects.toThrow(/cut: this is not valid Parquet/);
});

it("keeps a script's own steps, and none that touch the hidden tests", () => {
  const script = testScriptOf(
    { base, testPatch: Buffer.from(TEST_PATCH) },
    evalScript('run-tests | cat', 'rm -rf build\nmake'),
  );
  expect(script).toBe('#!/bin/bash\nset -uo pipefail\nrm -rf build\nmake\n{\nrun-tests\n} 2>&1 | tee "$REPORT"\n');
});
