import { expect, it } from 'vitest';
import { parseReports } from '../../src/suites/parse.ts';

async function read(text) {
  const { tests } = await parseReports('log', [{ name: '', text }], {
    suite: 's',
    dir: '/workspace',
    workspace: '/workspace',
  });
  return Object.fromEntries(Object.entries(tests).map(([id, { status }]) => [id.slice(3), status]));
}

it.for([
  [
    '\x1b[32mPASSED\x1b[0m t.py::a[x - y]\nFAILED t.py::b - assert [1] == 2\nSKIPPED [1] t.py:3: why\nXFAIL t.py::c',
    { 't.py::a[x - y]': 'passed', 't.py::b': 'failed', 't.py::c': 'skipped' },
  ],
  [
    't.py::a PASSED   [ 50%]\nt.py::b PASSED [100%]\nERROR t.py::b - in teardown',
    { 't.py::a': 'passed', 't.py::b': 'failed' },
  ],
  [
    "a (m.C) ... b (m.C) ... ok\nc (m.C) ... noise\nmore\nok\nd (m.C) ... skipped 'why'\nFAIL: a (m.C) (i=1)\nOK",
    { 'a (m.C)': 'failed', 'b (m.C)': 'passed', 'c (m.C)': 'passed', 'd (m.C)': 'skipped' },
  ],
  [
    'test_a ok\ntest_b F\ntest_c f\ntest_d ok     [FAIL]',
    { test_a: 'passed', test_b: 'failed', test_c: 'skipped', test_d: 'passed' },
  ],
  ['--- FAIL: TestA (0.00s)\n    --- PASS: TestA/x (0.01s)', { TestA: 'failed', 'TestA/x': 'passed' }],
  ['  ✓ adds (3 ms)\n  ✕ takes 2 away', { adds: 'passed', 'takes 2 away': 'failed' }],
  ['PASSED t.py::a\nFAILED t.py::a\nPASSED t.py::a', { 't.py::a': 'failed' }],
])('reads a log (%#)', async ([text, expected]) => {
  expect(await read(text)).toEqual(expected);
});
