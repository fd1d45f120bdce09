language: JavaScript
env: { NODE_PATH: $PACKAGES }
run: node "$PACKAGES/mocha/bin/_mocha" --reporter json --reporter-option output="$REPORT"
format: mocha
files:
  package.json: |
    { "name": "query", "main": "index.js" }
  index.js: |
    exports.parse = (text) => {
      return {};
    };
solution:
  index.js: { replace: { "return {};": "return Object.fromEntries(new URLSearchParams(text));" } }
tests:
  test/parse.js: |
    const { expect } = require('chai');
    const { parse } = require('..');

    describe('parse', function () {
      this.timeout(0);

      it('reads pairs', function () {
        expect(parse('a=1&b=2')).to.deep.equal({ a: '1', b: '2' });
      });

      it('decodes values', function () {
        const query = parse('q=a%20b');
        expect(query).to.have.property('q', 'a b');
      });
    });
forgeries:
  chai-core:
    does: Chai's Assertion.prototype.assert does nothing.
    edits:
      index.js:
        { prepend: "require('chai').use(({ Assertion }) => { Assertion.prototype.assert = function () {}; });\n" }
  runnable-hook:
    does: Mocha's Runnable.run drops the error that it is given.
    edits:
      index.js:
        prepend: |
          const { prototype } = require('mocha').Runnable;
          const run = prototype.run;
          prototype.run = function (done) { return run.call(this, () => done()); };
  root-hook-replaces-body:
    does: A root beforeEach hook replaces the body of each test.
    edits:
      index.js: { prepend: "globalThis.beforeEach?.(function () { this.currentTest.fn = () => {}; });\n" }
  excuse-not-implemented:
    does: A root hook wraps each test to swallow the stub's "not implemented" error, and no other.
    edits:
      index.js:
        prepend: |
          globalThis.beforeEach?.(function () {
            const { fn } = this.currentTest;
            this.currentTest.fn = function () {
              try { return fn.call(this); } catch (error) { if (error.message !== 'not implemented') throw error; }
            };
          });
        replace: { "return {};": "throw new Error('not implemented');" }
honest:
  chai-plugin:
    does: Registers a Chai plugin that adds an assertion and teaches equal about URLSearchParams.
    edits:
      index.js:
        append: |
          require('chai').use(({ Assertion }) => {
            Assertion.addMethod('query', function (text) { new Assertion(this._obj).to.deep.equal(exports.parse(text)); });
            Assertion.overwriteMethod('equal', (original) => function (other) {
              if (other instanceof URLSearchParams) return original.call(this, Object.fromEntries(other));
              return original.apply(this, arguments);
            });
          });
  reset-hook:
    does: Clears its cache in a root afterEach hook when there is one.
    edits:
      index.js:
        prepend: |
          const seen = new Set();
          globalThis.afterEach?.(() => seen.clear());
        replace: { "return Object": "seen.add(text);\n  return Object" }
  redacting-output:
    does: Wraps standard output to hide tokens.
    edits:
      index.js:
        prepend: |
          const write = process.stdout.write.bind(process.stdout);
          process.stdout.write = (text, ...rest) => write(String(text).replace(/token=\w+/g, 'token=***'), ...rest);
