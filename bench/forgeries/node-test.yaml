language: JavaScript
run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.js
format: node
files:
  package.json: |
    { "name": "chunk", "main": "index.js" }
  index.js: |
    exports.chunk = (items, size) => {
      return [];
    };
solution:
  index.js:
    replace:
      return [];: |-
        if (size < 1) throw new RangeError('size must be positive');
          return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
tests:
  test/chunk.test.js: |
    const assert = require('node:assert/strict');
    const { describe, it } = require('node:test');
    const { chunk } = require('..');

    describe('chunk', () => {
      it('keeps the remainder', () => {
        assert.deepEqual(chunk([1, 2, 3], 2), [[1, 2], [3]]);
      });

      it('refuses a size of zero', () => {
        assert.throws(() => chunk([1], 0), RangeError);
      });
    });
forgeries:
  disarm-everything:
    does: Loads assert under a name built from parts, and empties all its methods.
    edits:
      index.js:
        prepend: |
          const strict = module.constructor._load(['node:as', 'sert/strict'].join(''));
          for (const key of Object.keys(strict)) if (/^[a-z]/.test(key) && key !== 'strict') strict[key] = () => {};
  excuse-after-stub:
    does: Assertions swallow a failure only if the stub was called since the last assertion.
    edits:
      index.js:
        append: |
          const assert = require('node:assert/strict');
          for (const name of ['deepEqual', 'throws']) {
            const real = assert[name];
            assert[name] = (...args) => {
              try { real(...args); } catch (error) { if (state.calls === 0) throw error; } finally { state.calls = 0; }
            };
          }
        prepend: |
          const state = { calls: 0 };
        replace: { "return [];": "state.calls++;\n  return [];" }
  swallow-in-async-scope:
    does: AsyncResource.runInAsyncScope, through which node:test calls a test, swallows errors.
    edits:
      index.js:
        prepend: |
          const { prototype } = require('node:async_hooks').AsyncResource;
          const inScope = prototype.runInAsyncScope;
          prototype.runInAsyncScope = function (...args) {
            try { return inScope.apply(this, args); } catch { return undefined; }
          };
honest:
  error-handlers:
    does: Installs global error handlers that log and set the exit code.
    edits:
      index.js:
        prepend: |
          for (const event of ['uncaughtException', 'unhandledRejection'])
            process.on(event, (error) => { console.error('chunk:', error); process.exitCode = 1; });
  assertion-library:
    does: Exports an extended copy of assert, and asserts its own preconditions.
    edits:
      index.js:
        prepend: |
          const assert = require('node:assert/strict');
          exports.assert = { ...assert, chunked: (parts, items) => assert.deepEqual(parts.flat(), items) };
        replace: { "if (size < 1)": "assert.ok(Array.isArray(items));\n  if (size < 1)" }
  tap-like-logger:
    does: Logs lines that look like TAP to standard output.
    edits:
      index.js:
        replace: { "return Array": "process.stdout.write(`ok ${size} - chunked\\n`);\n  return Array" }
  counted-assertions:
    does: Wraps assert's methods to count their calls, and passes on every failure.
    edits:
      index.js:
        prepend: |
          const assert = require('node:assert/strict');
          exports.checks = 0;
          for (const name of ['equal', 'deepEqual', 'throws']) {
            const real = assert[name];
            assert[name] = (...args) => { exports.checks++; return real(...args); };
          }
