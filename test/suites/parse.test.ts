import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { executionSchema } from '../../src/instance/evaluation.ts';
import { parseReports } from '../../src/suites/parse.ts';
import { CONTEXT, parse, statuses } from './support.ts';

const FORMATS = ['junit', 'tap', 'node', 'jest', 'mocha', 'go', 'cargo'];
const escapeXml = (text) => text.replace(/[<>&"\r\n]/g, (character) => `&#${character.charCodeAt(0)};`);
const testcase = (name, inside = '') => `<testcase classname="C" name="${escapeXml(name)}">${inside}</testcase>`;
const suite = (cases) => `<testsuite name="C">${cases.join('')}</testsuite>`;
const INSIDE = { passed: '', skipped: '<skipped/>', failed: '<failure/>' };

describe('every format', () => {
  test.each(FORMATS)('%s: text that is no report is unreadable, and says why', async (format) => {
    for (const text of ['', ' \n', 'sh: runner: not found\n', '{"tests": []}', '<html></html>', 'null']) {
      expect(await parse(format, text)).toEqual({ readable: false, tests: {}, problem: expect.any(String) });
    }
  });

  test.each(FORMATS)('%s: no jumble of report fragments makes it throw', async (format) => {
    const fragment = fc.constantFrom(
      ...['\n', '\n', '    ', '  ', 'ok 1', 'not ok', ' - a', ' {', '}', '{', '---', '...', '1..2', '# Subtest: a'],
      ...['<testsuite>', '<testcase name="', '">', '"/>', '</testcase>', '</testsuite>', '<![CDATA[', '&#x110000;'],
      ...['<!DOCTYPE', '<__proto__>', '{"Action":"fail","Test":"/a/"}', '{"event":"begin","format":1}', '"', '\\'],
      ...['running 1 test', 'test a ... ', 'failures:', '{"numTotalTestSuites"', '{"stats":{"suites"', ' # time=1ms'],
    );
    const property = fc.asyncProperty(fc.array(fragment, { size: 'medium' }), async (parts) => {
      const { tests } = await parse(format, parts.join(''));
      expect(executionSchema.shape.tests.parse(tests)).toEqual(tests);
    });
    await fc.assert(property, { numRuns: 200 });
  });

  test('of tests with one id the worst counts, in any order', async () => {
    const status = fc.constantFrom('passed', 'skipped', 'failed');
    const property = fc.asyncProperty(fc.array(status, { minLength: 1 }), async (list) => {
      const files = list.map((each, index) => ({ name: `${index}.xml`, text: suite([testcase('t', INSIDE[each])]) }));
      const worst = ['failed', 'skipped', 'passed'].find((each) => list.includes(each));
      expect(statuses(await parseReports('junit', files, CONTEXT))).toEqual({ 'C::t': worst });
    });
    await fc.assert(property);
  });

  test('any name is kept whole', async () => {
    const property = fc.asyncProperty(fc.string({ unit: 'grapheme' }), async (text) => {
      const name = ` ${text} `;
      expect(statuses(await parse('junit', suite([testcase(name)])))).toEqual({ [`C::${name}`]: 'passed' });
    });
    await fc.assert(property);
  });

  test.each([
    ['reads /srv/box/app/data.json', 'reads /workspace/app/data.json'],
    ['t[/tmp/tmpk3_x9a1b/out]', 't[/tmp/*/out]'],
    ['t[/tmp/pytest-of-root/pytest-12/a]', 't[/tmp/*/a]'],
    ['t[<Box object at 0x7f3a9c0012d0>]', 't[<Box object at 0x*>]'],
    ['t[com.acme.Box@1b6d3586]', 't[com.acme.Box@*]'],
    ['keeps /tmp/a.txt, 0xdeadbeef and me@abcdef.org', 'keeps /tmp/a.txt, 0xdeadbeef and me@abcdef.org'],
  ])('the name "%s" is the same in every run', async (name, id) => {
    const context = { suite: 's', dir: '/srv/box/app', workspace: '/srv/box' };
    expect(statuses(await parse('junit', suite([testcase(name)]), context))).toEqual({ [`C::${id}`]: 'passed' });
  });

  test('a long message keeps both its ends', async () => {
    const failure = `<failure>first${'.'.repeat(50_000)}<![CDATA[&lt;last]]></failure>`;
    const { message } = (await parse('junit', suite([testcase('t', failure)]))).tests['s::C::t'];
    expect(message).toMatch(/^first.*&lt;last$/s);
    expect(message.length).toBeLessThan(4100);
  });

  test('a byte-order mark and CRLF change nothing', async () => {
    expect(await parse('tap', '\uFEFF1..1\r\nok 1 - a\r\n')).toEqual(await parse('tap', '1..1\nok 1 - a\n'));
  });
});

describe('JUnit', () => {
  test('a pytest test that is named as its module is no class-wide failure', async () => {
    const report =
      '<testsuite name="pytest"><testcase classname="test_a" name="test_a"><failure/></testcase></testsuite>';
    expect(statuses(await parse('junit', report))).toEqual({ 'test_a::test_a': 'failed' });
  });

  test("Surefire's reruns and class-wide failures", async () => {
    const cases = [
      testcase('flaky', '<flakyFailure message="once"/>'),
      testcase('broken', '<error message="always"/><rerunError/>'),
      testcase('', '<error message="in @BeforeAll"/>'),
      '<testcase classname="C" name="disabled" status="notrun"/>',
    ];
    expect(statuses(await parse('junit', suite(cases)))).toEqual({
      'C::flaky': 'passed',
      'C::broken': 'failed',
      C: 'failed!',
      'C::disabled': 'skipped',
    });
  });

  test.each([
    ['passed', ['<skipped message="timed out"/>', '<skipped>java.io.IOException</skipped>', '']],
    ['failed', ['<skipped message="timed out"/>', '<failure/>']],
    ['skipped', ['', '<skipped message="timed out"/>']],
    ['skipped', ['<skipped type="org.testng.SkipException" message="no disk"/>', '']],
    ['skipped', ['<skipped/>', '']],
    ['failed', ['<failure/>', '']],
  ])("only TestNG's retried attempts are left out: %s after %j", async (status, attempts) => {
    const report = suite(attempts.map((inside) => testcase('t', inside)));
    expect(statuses(await parse('junit', report))).toEqual({ 'C::t': status });
  });

  test('a test whose title is repeated as its class ran and failed', async () => {
    const report = suite(['<testcase classname="Menu opens" name="Menu opens"><failure/></testcase>']);
    expect(statuses(await parse('junit', report))).toEqual({ 'Menu opens': 'failed' });
  });

  test('a report that is cut inside a test keeps the tests before it', async () => {
    const text = `<testsuite>${testcase('a')}<testcase name="b"><system-out><![CDATA[</testcase></testsuite>`;
    const report = await parse('junit', text);
    expect(statuses(report)).toEqual({ 'C::a': 'passed' });
    expect(report.problem).toMatch(/cut short/);
  });

  test("a document's own entities are not expanded", async () => {
    const text = '<!DOCTYPE x [<!ENTITY a "big">]><testsuite><testcase name="&a;"/></testsuite>';
    expect(statuses(await parse('junit', text))).toEqual({ '&a;': 'passed' });
  });
});

test('Go before 1.24 tells of a failed build outside its JSON', async () => {
  const report = await parse('go', '# m/a\na.go:3:1: undefined: X\nFAIL\tm/a [build failed]\n');
  expect(report.tests).toEqual({
    's::m/a': { status: 'failed', unreached: true, message: '# m/a\na.go:3:1: undefined: X' },
  });
});
