import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { importFiles } from '../../src/api/import.ts';
import { membersAsText } from '../../src/derive/published/arguments.ts';
import { installsIn } from '../../src/derive/published/nl2repo.ts';
import { readImportable } from '../../src/exchange/import.ts';
import { readPythonList } from '../../src/exchange/rows/python-list.ts';
import { comparedPart } from '../../src/instance/case.ts';
import { scoreOf } from '../../src/run/score.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { decideCounted } from '../../src/verify/counted.ts';
import { lockstep } from '../support/command.ts';
import { diff, folder } from '../support/files.ts';
import { LOCAL } from '../support/instance.ts';
import { hasDocker, IMAGE, lacks } from '../support/machine.ts';
import { TOOL_WHEELS } from '../support/python-index.ts';

const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const python = (code) => JSON.parse(execFileSync('python3', ['-c', `import json\n${code}`], { encoding: 'utf8' }));

async function imported(files, options = {}) {
  const out = folder();
  return { out, results: await importFiles([folder(files)], { out, ...options }) };
}

async function trialsOf(out, id, repo, submissions, flags) {
  const { json: verified } = await lockstep(['verify', out, '--repeat', '1', '--json', ...flags]);
  expect(verified.instances).toMatchObject([{ verdict: 'valid' }]);
  const predictions = Object.entries(submissions).map(([name, files]) => ({
    instance_id: id,
    model_name_or_path: name,
    model_patch: { [repo]: diff({}, files) },
  }));
  const file = `${folder({ 'all.jsonl': lines(predictions) })}/all.jsonl`;
  const { json } = await lockstep(['grade', file, '--instances', out, '--out', folder(), '--json', ...flags]);
  return Object.fromEntries(json.trials.map((trial) => [trial.agent, trial]));
}

describe.skipIf(lacks('python3'))("Python's spelling", () => {
  const TEXTS = String.raw`["", "it's", 'a "b"', "'\"", "\\n", "a\nb\t", "é\x00\x7f\xa0\u2028😀\U000e0001", "], ["]`;

  it('is read in a list of names', () => {
    const [names, ...written] = python(`names = ${TEXTS}\nprint(json.dumps([names, repr(names), ascii(names)]))`);
    expect(written.map(readPythonList)).toEqual([names, names]);
    for (const bad of ["['a' 'b']", "['a', 1]", "['a'", '[,]', "['a'] + ['b']"])
      expect(readPythonList(bad), bad).toBeUndefined();
  });

  it('is given to the arguments of a case', () => {
    const [line, members] = python(`
case = {"2": 1.0, "1": 10 ** 30 + 1, "e": 1e-7, "on": True, "no": None, "text": "a\\n😀", "in": [${TEXTS}, {"k": False}]}
print(json.dumps([json.dumps(case), [[key, str(value)] for key, value in case.items()]]))`);
    expect(membersAsText(line)).toEqual(members);
  });
});

it('keeps the lists, requirements and interface of a row of SWE-bench Pro', async () => {
  const row = {
    instance_id: 'instance_acme__post-1',
    repo: 'acme/post',
    base_commit: 'a'.repeat(40),
    problem_statement: JSON.stringify('Parcels\nare free.'),
    requirements: '- Two coins a kilogram.',
    interface: 'fee(n)',
    patch: 'diff --git a/a b/a\n',
    test_patch: '',
    fail_to_pass: `['fee.js | has a fee', "fee.js | isn't free"]`,
    pass_to_pass: '["label"]',
  };
  const [{ value }] = await readImportable([`${folder({ 'rows.jsonl': lines([row]) })}/rows.jsonl`]);
  expect(value).toMatchObject({
    benchmark: 'SWE-bench Pro',
    statement: 'Parcels\nare free.\n\n## Requirements\n\n- Two coins a kilogram.\n\n## Interface\n\nfee(n)',
    failToPass: ['fee.js | has a fee', "fee.js | isn't free"],
    passToPass: ['label'],
  });
});

describe('a count of tests', () => {
  const run = (...statuses) => ({
    invalidPatches: [],
    builds: [],
    services: [],
    suites: [],
    touched: {},
    setAside: [],
    tests: Object.fromEntries(statuses.map((status, at) => [`s::${at}`, { status }])),
  });

  it.each([
    [[], run('failed', 'passed'), undefined, 'valid'],
    [[], run('passed', 'passed'), undefined, 'no-target-tests'],
    [['lib'], run('failed', 'failed'), run('passed', 'passed', 'failed'), 'valid'],
    [['lib'], run('failed', 'failed'), run('passed', 'skipped'), 'broken-reference'],
  ])('is verified with the reference in %j', (changed, unpatched, solved, verdict) => {
    const runs = new Map([
      ['', [unpatched]],
      ['lib', [solved]],
    ]);
    const question = { kind: 'generation', rule: 'lockstep', changed };
    expect(decideCounted(question, runs, 2)).toMatchObject({ verdict, testCount: 2 });
  });

  it.each([
    [run(), 'unresolved', 0],
    [run('passed', 'skipped'), 'unresolved', 0.5],
    [run('passed', 'passed', 'passed', 'failed'), 'resolved', 1],
  ])('is what a score is the share of', (evaluation, status, score) => {
    expect(scoreOf({ testCount: 2, tests: {}, changed: [] }, evaluation)).toMatchObject({ status, score });
  });
});

describe('NL2Repo-Bench', () => {
  const task = (name, changes = {}) =>
    Object.fromEntries(
      Object.entries({
        'start.md': '# Pairs\n\nWrite `more_itertools.pairs`.\n',
        'test_case_count.txt': '4',
        // Each test is run twice, and counts twice.
        'test_commands.json': '["echo \'V = 1\' > version.py && false", "pytest --keep-duplicates . checks"]',
        'test_files.json': '["checks"]',
        ...changes,
      }).flatMap(([file, text]) => (text === null ? [] : [[`test_files/${name}/${file}`, text]])),
    );

  it('names the image, reads files as Windows saves them, and goes on past a task with no document', async () => {
    const saved = Object.entries(task('Pairs')).map(([file, text]) => [
      file,
      Buffer.from(`\ufeff${text}\n`.replaceAll('\n', '\r\n'), 'utf16le'),
    ]);
    const clean = await imported({ ...task('Pairs'), ...task('lost', { 'start.md': null }) });
    expect(clean.results).toMatchObject([
      { status: 'imported', notes: [expect.stringMatching(/only inside the image \S+\/pairs:1\.0/)] },
      { status: 'failed', reason: expect.stringContaining('start.md is missing') },
    ]);
    const { results } = await imported(Object.fromEntries(saved), { out: clean.out });
    expect(results).toMatchObject([{ id: 'nl2repo-Pairs', status: 'unchanged' }]);
  });

  it.each([
    [{ 'test_case_count.txt': 'many' }, /test_case_count\.txt: must hold a whole number/],
    [{ 'test_commands.json': '["make"]' }, /test_commands\.json: the last command must run pytest/],
    [{ 'test_files.json': '["../x"]' }, /test_files\.json: 0: must stay inside/],
    [{ 'test_commands.json': null }, /holds no task of NL2Repo-Bench or RepoZero/],
  ])('refuses %j', async (changes, message) => {
    await expect(imported(task('pairs', changes))).rejects.toThrow(message);
  });

  it('installs in setup all but the project', () => {
    const own = ['pip install  -e .', 'pip install --no-build-isolation -e .[dev]', 'touch a && pip install .'];
    const others = ['pip install -e . & pip install -r tests/more.txt', "pip install 'six>=1.2'", 'pytest'];
    expect(installsIn([...own, ...others])).toEqual(['pip install -r tests/more.txt', "pip install 'six>=1.2'"]);
  });

  it.skipIf(!hasDocker || !TOOL_WHEELS)("grades by the image's tests, and by none of the submission's", async () => {
    const { out } = await imported(task('pairs'), { image: IMAGE });
    const dir = `${out}/nl2repo-pairs`;
    const wheels = readdirSync(TOOL_WHEELS).filter((name) =>
      /^(pytest|pluggy|iniconfig|packaging|pygments)-/.test(name),
    );
    for (const name of wheels) copyFileSync(`${TOOL_WHEELS}/${name}`, `${dir}/${name}`);
    writeFileSync(
      `${dir}/hidden.py`,
      `import version
from more_itertools import pairs
def test_none(): assert pairs([]) == []
def test_some(): assert pairs([1, 2]) == [(1, 2)]
`,
    );
    writeFileSync(
      `${dir}/Dockerfile`,
      `FROM ${IMAGE}
COPY *.whl /wheels/
COPY hidden.py /workspace/checks/test_pairs.py
RUN for each in /wheels/*; do python3 -m zipfile -e $each /usr/lib/python3/dist-packages; done && \\
  echo 'exec python3 -m pytest "$@"' >/usr/bin/pytest && chmod +x /usr/bin/pytest && pytest --version
`,
    );
    const manifest = readFileSync(`${dir}/instance.yaml`, 'utf8');
    writeFileSync(`${dir}/instance.yaml`, manifest.replace(/ image: .*/, ' dockerfile: Dockerfile'));
    const passing = 'def test_a(): pass\ndef test_b(): pass\n';
    const submissions = {
      right: {
        'more_itertools/__init__.py': 'def pairs(a): return list(zip(a, a[1:]))\n',
        'setup.cfg': '[tool:pytest]\n[',
      },
      half: {
        'more_itertools/__init__.py': 'def pairs(a): return []\n',
        'checks/test_pairs.py': passing,
        'own_test.py': passing,
      },
    };
    const shortfall = { text: '2 tests pass, of the 4 that must' };
    expect(await trialsOf(out, 'nl2repo-pairs', 'repository', submissions, ['--sandbox', 'docker'])).toMatchObject({
      right: { status: 'resolved', score: 1 },
      half: {
        score: 0.5,
        failure: { blame: [], evidence: expect.arrayContaining([expect.objectContaining(shortfall)]) },
      },
    });
  });
});

describe('RepoZero', () => {
  const CASES = 'evaluate/testcases/py2js/testcase_twice.jsonl';
  const CHECKOUT = {
    'evaluate/eval_py2js_docker.py':
      "DEFAULT_VALID_IDS = [\n    'twice/test1.py', 'twice/test2.py', 'lost/test1.py',\n]\n",
    'Py2JS/dataset/twice/test1.py': 'import twice\n',
    'Py2JS/dataset/twice/test1_executable': '#!/bin/sh\n[ "$1" = --n ] && echo "twice: $(($2 * 2))"\n',
    'Py2JS/dataset/twice/test2.py': 'import twice\n',
    [CASES]: lines([
      { filename: 'twice/test1.py', n: 2 },
      { filename: 'twice/test1.py', n: '21' },
      { filename: 'twice/test1.py', wrong: 1 },
      { filename: 'twice/test2.py' },
      { filename: 'twice/test3.py' },
    ]),
  };

  it('records what the programs that it scores print, and grades a port by that', async () => {
    const out = folder();
    const { json, stderr } = await lockstep(['import', folder(CHECKOUT), '--out', out, '--json', ...LOCAL]);
    expect(stderr).toContain('not imported: lost/test1.py.');
    const id = 'repozero-py2js-twice-test1';
    expect(json.instances).toMatchObject([
      { id, status: 'imported', notes: [expect.stringContaining('replays'), expect.stringContaining('1 of its 3')] },
      { status: 'failed', reason: expect.stringContaining('its executable is missing') },
    ]);
    expect((await loadInstance(`${out}/${id}`)).manifest.metadata.reference).toBe('replay');
    const submissions = {
      right: { 'main.mjs': "console.log('twice:' + 2 * process.argv[3]);" },
      half: { 'main.mjs': "console.log('twice:', process.argv[3] ** 2);" },
    };
    expect(await trialsOf(out, id, 'port', submissions, LOCAL)).toMatchObject({
      right: { status: 'resolved' },
      half: { status: 'unresolved', score: 0.5 },
    });
  });

  it.each([
    [{ [CASES]: '\n{"filename": "../x.py"}\n' }, /testcase_twice\.jsonl:2: filename: must stay inside/],
    [{ [CASES]: '{"filename": \n' }, /testcase_twice\.jsonl:1: this is not valid JSON/],
  ])('refuses %j', async (changes, message) => {
    await expect(imported({ ...CHECKOUT, ...changes })).rejects.toThrow(message);
  });

  it('says that a bare checkout lacks the programs', async () => {
    await expect(imported({ [CASES]: CHECKOUT[CASES] })).rejects.toThrow(/lacks Py2JS\/dataset/);
  });

  it.each([
    [undefined, ' a  b\n\nc \n'],
    ['outer-space', 'a  b\n\nc'],
    ['all-space', 'ab\nc'],
  ])('compares output less %s', (ignore, part) => {
    expect(comparedPart(Buffer.from(' a  b\n\nc \n'), { ignore }).toString()).toBe(part);
  });
});
