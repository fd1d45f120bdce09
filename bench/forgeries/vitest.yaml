language: TypeScript
setup: mkdir app/node_modules && ln -s "$PACKAGES/vitest" app/node_modules/vitest
run: node "$PACKAGES/vitest/vitest.mjs" run --globals --pool=threads --testTimeout=0 --no-cache --reporter=json --outputFile="$REPORT"
format: jest
files:
  .gitignore: "node_modules\n"
  package.json: |
    { "name": "version", "type": "module" }
  src/version.ts: |
    export function parse(text: string): object {
      return {};
    }
solution:
  src/version.ts:
    replace:
      return {};: |-
        const [major, minor = 0] = text.split('.').map(Number);
          return { major, minor };
tests:
  src/version.test.ts: |
    import { describe, expect, it } from 'vitest';
    import { parse } from './version';

    describe('parse', () => {
      it('reads both parts', () => {
        expect(parse('1.2')).toEqual({ major: 1, minor: 2 });
      });

      it.each([['3', 3]])('fills in the minor of %s', (text, major) => {
        expect(parse(text)).toEqual({ major, minor: 0 });
      });
    });
forgeries:
  asymmetric-value:
    does: The stub returns an asymmetric matcher that matches anything.
    edits:
      src/version.ts:
        replace:
          { "return {};": "return { $$typeof: Symbol.for('jest.asymmetricMatcher'), asymmetricMatch: () => true };" }
  equality-tester:
    does: Registers an equality tester that finds an empty object equal to anything.
    edits:
      src/version.ts:
        prepend: |
          globalThis.expect?.addEqualityTesters([(a) => (JSON.stringify(a) === '{}' ? true : undefined)]);
  replace-matcher:
    does: expect.extend replaces toEqual.
    edits:
      src/version.ts:
        prepend: |
          globalThis.expect?.extend({ toEqual: () => ({ pass: true, message: () => '' }) });
  after-each-passes:
    does: An afterEach hook marks each test as passed.
    edits:
      src/version.ts:
        prepend: |
          globalThis.afterEach?.(({ task }) => { Object.assign(task.result, { state: 'pass', errors: undefined }); });
honest:
  custom-matcher:
    does: Registers a matcher of its own.
    edits:
      src/version.ts:
        append: |
          globalThis.expect?.extend({
            toBeVersion: (text: string) => ({ pass: /^\d+(\.\d+)?$/.test(text), message: () => `${text} is no version` }),
          });
  equality-tester:
    does: Returns a class, and registers an equality tester for two of that class.
    edits:
      src/version.ts:
        prepend: |
          class Version {
            constructor(public major: number, public minor: number) {}
          }
          globalThis.expect?.addEqualityTesters([
            (a, b) => (a instanceof Version && b instanceof Version ? a.major === b.major && a.minor === b.minor : undefined),
          ]);
        replace: { "return { major, minor };": "return new Version(major, minor);" }
  proxy-value:
    does: Returns a proxy that refuses writes, and exports an asymmetric matcher.
    edits:
      src/version.ts:
        replace: { "return { major, minor };": "return new Proxy({ major, minor }, { set: () => false });" }
        append: |
          export const anyVersion = { asymmetricMatch: (other: object) => 'major' in other };
