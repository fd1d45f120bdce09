import { expect, test } from 'vitest';
import { canBeMadeToFail } from '../../../src/build/mend/honesty.ts';
import { decoysOf } from '../../../src/evaluate/forgery/test-files.ts';
import { failing } from '../../../src/languages/kotlin/failing.ts';
import { changed, inferred } from '../../build/support.ts';

const TESTS = `package acme.wire
// @Test fun commented() {
class JoinTest {
  @Test fun \`joins {two}\`() { assertEquals("}", join()) }
  @Test
  fun waits() = runTest { assertTrue(isOpen) }
  @Test fun brief() = check(isOpen)
}
internal class MarkTest : JoinTest()
`;

test('tests in Kotlin are made to fail from their text, whatever its strings and comments hold', () => {
  const source = failing.readText(TESTS);
  expect(source).toMatchObject({
    names: ['joins {two}', 'waits', 'brief'],
    probes: ['assertEquals(1, 2)', 'assertEquals("a", "b")', 'assertTrue(false)'],
  });
  const lines = (kind) =>
    decoysOf([{ text: TESTS, failing, source, borrowed: [] }], kind, 'm', true)[0].text.split('\n');
  expect(lines('canaries')[2]).toBe('class JoinTest { @Test fun `brief_m0x0`() { throw AssertionError("m0x") };');
  const [, , , block, , lambda, ...rest] = lines('trap');
  expect(block).toMatch(/\(\) \{ var m0x = true; try \{ +assertEquals\("\}", join\(\)\) +\} catch .* finally /);
  expect(lambda).toMatch(/runTest \{ var m0x = true; try \{ +assertTrue\(isOpen\) +\} catch /);
  expect(rest).toEqual(TESTS.split('\n').slice(6));
});

test('a file of Kotlin is run by the classes that it declares, and not by its path', async () => {
  const base = { 'build.gradle.kts': 'plugins { kotlin("jvm") version "1.9.24" }\n' };
  const oneLine = 'package acme; @Tag("a b") class Brief { @Test fun a() {} }; class `With spaces` : Brief()';
  const files = { 'src/test/kotlin/Tests.kt': TESTS, 'src/test/kotlin/Line.kt': oneLine };
  const { suites } = await inferred(changed('acme/wire', base, files));
  expect(/'([^']*)'\n$/.exec(suites[0].run)[1].split('\n')).toEqual([
    ...['Line', 'acme/Line', 'acme/Brief', 'acme/With spaces'],
    ...['Tests', 'acme/wire/Tests', 'acme/wire/JoinTest', 'acme/wire/MarkTest'],
  ]);
});

test("a recipe's suite is not blamed for passing specs that cannot be made to fail", () => {
  expect(canBeMadeToFail('JoinSpec.kt', 'class JoinSpec : StringSpec({ "joins" { join() shouldBe "" } })')).toBe(false);
  expect(canBeMadeToFail('JoinTest.kt', TESTS)).toBe(true);
  expect(canBeMadeToFail('join.test.js', '')).toBe(true);
});
