import { describe, expect, test } from 'vitest';
import { passesInventedByCutting, runSuite, statuses } from './support.ts';

const HEAD =
  "const { test, describe, it, before, afterEach } = require('node:test'); const assert = require('assert');";
const FILES = {
  'test/a.js': `${HEAD}
    test('a "name" # SKIP: with :: odd \\\\ parts ', () => console.log('ok 99 - forged'));
    test('own fault', async (t) => { await t.test('kid', () => {}); assert.equal(1, 2, 'one is not two'); });
    test('only a kid fails', (t) => t.test('kid', () => assert.fail()));
    describe('group', () => { it('inner', () => {}); it.skip('skipped'); it.todo('todo', () => {}); });
    describe('hooked', () => { before(() => assert.fail()); it('never', () => {}); });
    test('twice', () => assert.fail());
    test('twice', () => {});`,
  'test/broken.js': "require('left-pad-missing')",
  'test/script.js': "require('assert').ok(true)",
};

const run = (format, reporter, files = FILES, prefix = '') =>
  runSuite(
    format,
    `${prefix} node --test --test-reporter=${reporter} --test-reporter-destination="$REPORT" test/*`,
    files,
  );
const OURS = '"$LOCKSTEP_NODE_REPORTER"';

describe('node:test', () => {
  test.each([
    ['node', OURS, 'test/a.js::'],
    ['tap', 'tap', ''],
  ])('in the format %s, each test has its own outcome and a stable id', async (format, reporter, file) => {
    const report = await run(format, reporter);
    expect(statuses(report)).toEqual({
      [`${file}a "name" # SKIP: with :: odd \\ parts `]: 'passed',
      [`${file}own fault`]: 'failed',
      [`${file}own fault > kid`]: 'passed',
      [`${file}only a kid fails`]: 'passed',
      [`${file}only a kid fails > kid`]: 'failed',
      [`${file}group > inner`]: 'passed',
      [`${file}group > skipped`]: 'skipped',
      [`${file}group > todo`]: 'skipped',
      [`${file}hooked`]: 'failed!',
      [`${file}hooked > never`]: 'failed!',
      [`${file}twice`]: 'failed',
      'test/broken.js': 'failed!',
      'test/script.js': 'passed',
    });
    expect(report.problem).toBeUndefined();
    expect(report.tests[`s::${file}own fault`].message).toMatch(/one is not two.*\/workspace\/app\/test\/a\.js:3/s);
    expect(report.tests['s::test/broken.js'].message).toContain("Cannot find module 'left-pad-missing'");
    expect(await passesInventedByCutting(format, report)).toEqual([]);
  });

  test('its JUnit report keeps the names of groups', async () => {
    const found = Object.entries(statuses(await run('junit', 'junit')));
    expect(Object.fromEntries(found.map(([id, status]) => [id.replace('test/a.js::', ''), status]))).toMatchObject({
      'own fault > kid': 'passed',
      'only a kid fails > kid': 'failed',
      'group > todo': 'skipped',
      'hooked > never': 'failed!',
      'test/broken.js': 'failed!',
    });
  });

  test('a test whose clean-up fails was still reached', async () => {
    const files = {
      'test/a.js': `${HEAD} describe('g', () => { afterEach(() => assert.fail()); it('t', () => {}); })`,
    };
    expect(statuses(await run('node', OURS, files))).toEqual({ 'test/a.js::g > t': 'failed' });
  });

  test('a run that is killed keeps the tests that had finished', async () => {
    const killOnceReported = `setInterval(() => {
      if (!require('fs').readFileSync(process.env.REPORT, 'utf8').includes('first')) return;
      process.kill(process.ppid, 'SIGKILL');
      process.exit();
    }, 20)`;
    const report = await run('node', OURS, {
      'test/a.js': `${HEAD} test('first', () => {}); test('hangs', () => new Promise(() => ${killOnceReported}));`,
    });
    expect(statuses(report)).toEqual({ 'test/a.js::first': 'passed' });
    expect(report.problem).toMatch(/cut short/);
  });

  test('exiting with status 0 in a test does not pass it', async () => {
    const report = await run('node', OURS, { 'test/a.js': `${HEAD} test('target', () => process.exit(0));` });
    expect(statuses(report)['test/a.js::target']).toBeUndefined();
  });
});

test.for(['setTimeout(() => process.exit(0), 500)', "process.kill(process.pid, 'SIGKILL')"])(
  'a file whose process ends in a test, by %s, has not reached its end',
  async (ending) => {
    const report = await runSuite(
      'node',
      'node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" a.test.js',
      { 'a.test.js': `require('node:test')('ends', () => new Promise(() => ${ending}));` },
    );
    expect(report.cutShort).toBe(true);
  },
);
