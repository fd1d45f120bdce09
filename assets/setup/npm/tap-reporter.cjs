// TAP for Jasmine, which loads this as a helper, and for uvu and brittle, which have no reporters and get it from `node --require`.
const { appendFileSync } = require('node:fs');
const { before, begin, whenLoaded } = require('./probe.cjs');

/** @typedef {any} Internal A part of a runner that it does not declare. */

const report = /** @type {string} */ (process.env.REPORT);
let count = 0;

/** @type {(names: unknown[], outcome: 'passed' | 'failed' | 'skipped', error?: string) => void} */
function write(names, outcome, error = '') {
  const name = names
    .filter(Boolean)
    .join(' > ')
    .replace(/[\\#]/g, '\\$&')
    .replace(/[\r\n]/g, ' ');
  const point = `${outcome === 'failed' ? 'not ok' : 'ok'} ${++count} - ${name}${outcome === 'skipped' ? ' # SKIP' : ''}`;
  const why = error ? `  ---\n  error: ${error.slice(0, 4000).replace(/\n/g, '\n    ')}\n  ...\n` : '';
  appendFileSync(report, `${point}\n${why}`);
}

const finish = () => appendFileSync(report, `1..${count}\n`);

/** @param {Internal} env */
function reportJasmine(env) {
  /** @type {string[]} */
  const suites = [];
  /** @type {ReturnType<typeof begin> | undefined} */
  let current;
  /** @type {(result: Internal) => string} */
  const errorsOf = ({ failedExpectations = [] }) =>
    failedExpectations.map((/** @type {Internal} */ { message, stack }) => `${message}\n${stack ?? ''}`).join('\n');
  env.configure?.({ failFast: false, stopOnSpecFailure: false });
  before(env, 'it', (_, args) => {
    if (typeof args[1] !== 'function') return;
    args[1] = new Proxy(args[1], { apply: (body, self, given) => Reflect.apply(current?.fail ?? body, self, given) });
  });
  env.addReporter({
    suiteStarted: (/** @type {Internal} */ { description }) => suites.push(description),
    specStarted(/** @type {Internal} */ { fullName }) {
      current = begin(fullName);
    },
    specDone(/** @type {Internal} */ spec) {
      current?.end();
      const outcome = spec.status === 'passed' || spec.status === 'failed' ? spec.status : 'skipped';
      write([...suites, spec.description], outcome, errorsOf(spec));
    },
    suiteDone(/** @type {Internal} */ suite) {
      if (errorsOf(suite)) write(suites, 'failed', errorsOf(suite));
      suites.pop();
    },
    jasmineDone: finish,
  });
}

/** @type {(suite: Internal, title: string) => void} */
function reportUvuSuite(suite, title) {
  // uvu itself says nothing of a hook that fails before the tests, and exits with 0.
  /** @type {unknown} */
  let unprepared;
  const { before: preparing, bEach, aEach } = suite;
  /** @type {(hooks: Internal[], state: unknown) => Promise<void>} */
  const inTurn = async (hooks, state) => {
    for (const hook of hooks) await hook(state);
  };
  /** @type {(test: Internal) => Internal} */
  const reported = ({ name, handler }) => ({
    name,
    async handler(/** @type {unknown} */ state) {
      const { endOrLeave, fail } = begin(`${title} ${name}`);
      try {
        if (unprepared) throw unprepared;
        await inTurn(fail ? [fail] : [...bEach, handler], state).finally(() => inTurn(fail ? [] : aEach, state));
        write([title, name], 'passed');
      } catch (/** @type {Internal} */ error) {
        write([title, name], 'failed', `${error?.stack ?? error}\n${error?.details ?? ''}`.trim());
      }
      endOrLeave();
    },
  });
  const prepare = (/** @type {unknown} */ state) =>
    inTurn(preparing, state).catch((error) => {
      unprepared = error || 'A hook failed.';
    });
  Object.assign(suite, { before: [prepare], bEach: [], aEach: [] });
  Object.assign(suite, { tests: suite.tests.map(reported), only: suite.only.map(reported) });
}

/** Required or imported, uvu lets a suite be seen only as it binds that to its runner. */
function reportUvu() {
  let planned = 0;
  before(Function.prototype, 'bind', (_, [self, suite, title]) => {
    if (self !== 0 || !Array.isArray(suite?.bEach)) return;
    planned += suite.only.length || suite.tests.length;
    reportUvuSuite(suite, title);
  });
  process.on('exit', () => count > 0 && count === planned && finish());
}

/** @param {Internal} module A subtest's assertions count for the test that it is in. */
function reportBrittle({ exports: { Test } }) {
  /** @type {Map<Internal, { errors: string[], running?: ReturnType<typeof begin> }>} */
  const due = new Map();
  /** @type {Map<Internal, string[]>} Held back until another starts, since an assertion after its end still fails a test. */
  const ended = new Map();
  const writeEnded = () => {
    for (const [{ name }, errors] of ended) write([name], errors.length > 0 ? 'failed' : 'passed', errors.join('\n'));
    ended.clear();
  };
  const mainOf = (/** @type {Internal} */ test) => test._main ?? test.main;
  const { _run: run } = Test.prototype;
  Test.prototype._run = async function (/** @type {Internal} */ body, /** @type {unknown} */ options) {
    if (mainOf(this) !== this) return run.call(this, body, options);
    due.set(this, { errors: [] });
    const watched = (/** @type {Internal} */ test) => {
      const message = due.get(this)?.running?.message;
      return message === undefined ? body(test) : test.fail(message);
    };
    const result = await run.call(this, watched, options);
    if (due.delete(this)) write([this.name], 'skipped');
    return result;
  };
  before(Test.prototype, '_onstart', (test) => {
    if (mainOf(test) !== test) return;
    writeEnded();
    due.set(test, { errors: [], running: begin(test.name) });
  });
  before(Test.prototype, '_assertion', (test, [ok, message, explanation]) => {
    if (!ok) due.get(mainOf(test))?.errors.push(explanation?.err?.stack ?? String(message));
    ended.get(mainOf(test))?.push(`An assertion came after the test's end: ${message}`);
  });
  before(Test.prototype, '_onend', (test, [error]) => {
    const { errors, running } = due.get(test) ?? {};
    // An error ends the process, and the test must then be on record as running.
    if (!errors || error) return;
    due.delete(test);
    ended.set(test, errors);
    running?.endOrLeave();
  });
  process.on('exit', () => {
    writeEnded();
    if (count > 0 && due.size === 0) finish();
  });
}

whenLoaded(/node_modules\/brittle\/index\.js$/, reportBrittle);
const jasmine = Reflect.get(globalThis, 'jasmine');
if (jasmine) reportJasmine(jasmine.getEnv());
else reportUvu();
