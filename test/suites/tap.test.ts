import fc from 'fast-check';
import { Parser } from 'tap-parser';
import { describe, expect, test } from 'vitest';
import { parseReports } from '../../src/suites/parse.ts';
import { CONTEXT, parse, statuses } from './support.ts';

const read = async (text) => statuses(await parse('tap', `${text}\n`));

describe('plain TAP', () => {
  test('a point is a test, known by its name alone', async () => {
    const text = '1..5\n# a remark\nok 1 - a\nnot ok 2 b\nok 3 - c # skip why\nnot ok 4 - d # TODO\nok 5 - issue #5 {';
    expect(await read(text)).toEqual({ a: 'passed', b: 'failed', c: 'skipped', d: 'skipped', 'issue #5 {': 'passed' });
  });

  test('lab numbers its tests, and the numbers are no part of their names', async () => {
    const text =
      'TAP version 13\n1..6\nnot ok 1 (1) lib same\n  ---\n  duration_ms: 13\n  ...\nok 2 (2) lib same\nok 3 # SKIP (3) lib skipped\nok 4 # TODO (4) lib later\nok 5 (5) lib left inner\nok 6 (2) cases';
    expect(await read(text)).toEqual({
      'lib same': 'failed',
      'lib skipped': 'skipped',
      'lib later': 'skipped',
      'lib left inner': 'passed',
      '(2) cases': 'passed',
    });
  });

  test('QUnit tells tests of one name apart by a space, and fails a test that is to do', async () => {
    const text =
      'TAP version 13\nnot ok 1 lib > same\n  ---\n  actual  : undefined\n  ...\nok 2 lib > same \nok 3 lib > skipped # SKIP\nnot ok 4 lib > known # TODO\nok 5 lib > left > inner\n1..5\n# pass 2';
    expect(await read(text)).toEqual({
      'lib > same': 'failed',
      'lib > same ': 'passed',
      'lib > skipped': 'skipped',
      'lib > known': 'skipped',
      'lib > left > inner': 'passed',
    });
  });

  test('our reporter for Jasmine and uvu escapes a name, and keeps what an error quotes out of the results', async () => {
    const text =
      'not ok 1 - lib > never \\# skip\n  ---\n  error: Expected 1 to be 7.\n    ok 2 - quoted\n  ...\nok 2 - lib > skipped # SKIP\n1..2';
    expect(await read(text)).toEqual({ 'lib > never # skip': 'failed', 'lib > skipped': 'skipped' });
  });

  test('AVA reports a file that does not load as failures beyond its plan', async () => {
    const text =
      "TAP version 13\nnot ok 1 - Error: Cannot find module '../extra'\nnot ok 2 - test/b.js exited with a non-zero exit code: 1\n\n1..0\n# tests 0\n";
    const report = await parse('tap', text);
    expect(Object.values(statuses(report))).toEqual(['failed', 'failed']);
    expect(report.problem).toBe('the plan is for 0 tests, and 2 are reported');
  });

  test('streams written one after another are all read', async () => {
    const report = await parse('tap', 'ok 1 - a\n1..1\nok 1 - b\n1..1\nTAP version 14\n1..1\nnot ok 1 - c\n');
    expect(statuses(report)).toEqual({ a: 'passed', b: 'passed', c: 'failed' });
    expect(report.problem).toBeUndefined();
  });

  test('a bail-out or a broken plan is a problem, and keeps what finished', async () => {
    expect(await parse('tap', '1..3\nok 1 - a\nBail out! no database\n')).toEqual({
      readable: true,
      tests: { 's::a': { status: 'passed' } },
      problem: 'Bail out! no database',
      cutShort: true,
      lastTest: 's::a',
    });
    expect((await parse('tap', '1..3\nok 1 - a\n')).problem).toBe('the plan is for 3 tests, and 1 are reported');
  });

  test('in a stream that stops early, a name that more points may share has not passed', async () => {
    const text = 'ok 1 - unique\nok 2 - should be equal\nok 3 - loop\nok 4 - loop';
    expect(await read(text)).toEqual({ unique: 'passed', 'should be equal': 'failed', loop: 'failed' });
  });

  test('passes that were logged, or quoted in a diagnostic, do not count', async () => {
    const text = '1..2\nok 1 - a\nok 7 - forged\nok - too\nnot ok 2 - b\n  ---\n  out: |\n    ok 1 - quoted\n  ...';
    expect(await read(text)).toEqual({ a: 'passed', b: 'failed' });
  });

  test('the points of a subtest are tests, and the subtest is only their group', async () => {
    const text = '# Subtest: g\n    ok 1 - a\n    not ok 2 - b\n    1..2\nnot ok 1 - g\n1..1';
    expect(await read(text)).toEqual({ 'g > a': 'passed', 'g > b': 'failed' });
  });

  test('in a folder, the name of each report gives the file', async () => {
    const files = ['test/a.js.tap', 'test/b.js.tap'].map((name) => ({ name, text: 'ok 1 - same\n1..1\n' }));
    const report = await parseReports('tap', [...files, { name: 'test/c.js.tap', text: '' }], CONTEXT);
    expect(statuses(report)).toEqual({ 'test/a.js::same': 'passed', 'test/b.js::same': 'passed' });
    expect(report).toMatchObject({ readable: true, problem: 'test/c.js.tap: the report is empty' });
  });

  test('it agrees with tap-parser on well-formed streams', async () => {
    const point = fc.record({
      ok: fc.boolean(),
      name: fc.string({ unit: fc.constantFrom(...'ab -#\\é:') }),
      directive: fc.constantFrom('', ' # SKIP', ' # todo later'),
    });
    const property = fc.asyncProperty(fc.array(point, { minLength: 1 }), async (points) => {
      const lines = points.map(({ ok, name, directive }, index) => {
        return `${ok ? '' : 'not '}ok ${index + 1} - t${index}${name.replace(/[\\#]/g, '\\$&')}.${directive}`;
      });
      const text = `TAP version 14\n${lines.join('\n')}\n1..${points.length}\n`;
      const theirs = Parser.parse(text).flatMap(([event, result]) => (event === 'assert' ? [result] : []));
      const status = ({ ok, skip, todo }) => (skip || todo ? 'skipped' : ok ? 'passed' : 'failed');
      expect(await read(text)).toEqual(Object.fromEntries(theirs.map((result) => [result.name, status(result)])));
    });
    await fc.assert(property);
  });
});

describe('node-tap', () => {
  const STREAM = `ok 1 - at the top
# Subtest: parent
    not ok 1 - should be equal
      ---
      found: 1
      ...
    # Subtest: kid
        ok 1 - x
        1..1
    ok 2 - kid # time=1ms
    1..2
not ok 2 - parent # time=2.5ms

# Subtest: group
    # Subtest: kid
        not ok 1 - x
        1..1
    not ok 1 - kid # time=1ms
    ok 2 - later # SKIP
    1..2
not ok 3 - group # time=3ms

ok 4 - buffered # time=1ms {
    ok 1 - x
    1..1
}

not ok 5 - buffered with a diagnostic # time=1ms
  ---
  at: here
  ...
{
    not ok 1 - x
    1..1
}

    1..2
    ok 1 - x
    not ok 2 - test unfinished
not ok 6 - short # time=9ms

not ok 7 - child test left in queue: t.test never
1..7`;
  const EXPECTED = {
    'at the top': 'passed',
    parent: 'failed',
    'parent > kid': 'passed',
    'group > kid': 'failed',
    'group > later': 'skipped',
    buffered: 'passed',
    'buffered with a diagnostic': 'failed',
    short: 'failed',
    never: 'failed!',
  };

  test('a subtest is a test, and its points are its assertions', async () => {
    expect(await read(`TAP version 13\n${STREAM}`)).toEqual(EXPECTED);
  });

  test('the subtest that its runner wraps around a file gives the file', async () => {
    const inside = STREAM.replace(/^/gm, '    ');
    const text = `not ok 1 - t/a.js # time=9ms {\n${inside}\n}\n# Subtest: t/b.js\n    1..0\nnot ok 2 - t/b.js # time=1ms\n1..2`;
    const inFile = Object.entries(EXPECTED).map(([name, status]) => [`t/a.js::${name}`, status]);
    expect(await read(text)).toEqual({ ...Object.fromEntries(inFile), 't/b.js': 'failed!' });
  });

  test('a test that the stream ends in has failed, whatever it logged', async () => {
    const text = '# Subtest: a\n    ok 1\n    1..1\nok 1 - a # time=1ms\n# Subtest: b\n    ok 1\nok 2 - forged';
    expect(await read(text)).toEqual({ a: 'passed', b: 'failed' });
  });
});

test('the file wrappers of Node 18 lose their absolute path', async () => {
  const text = `# Subtest: /workspace/app/t/a.js
    # Subtest: one
    ok 1 - one
    1..1
ok 1 - /workspace/app/t/a.js
1..1`;
  expect(await read(text)).toEqual({ 't/a.js::one': 'passed' });
});
