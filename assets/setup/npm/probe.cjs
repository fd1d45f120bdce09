// Loaded into a test runner by run-tests.cjs. It writes down which test is running, which a blocked process could not
// be asked, and makes those fail at once that hung or crashed in an earlier run.
const { AsyncResource } = require('node:async_hooks');
const { openSync, readFileSync, writeSync } = require('node:fs');
const Module = require('node:module');
const { threadId } = require('node:worker_threads');

/** @typedef {any} Internal A part of a runner that it does not declare. */

// Taken now, since tests replace them with fakes.
const { setTimeout, clearTimeout, setInterval } = globalThis;
const exit = process.exit.bind(process);
const uptime = process.uptime.bind(process);
const { LOCKSTEP_JOURNAL: journal = '', LOCKSTEP_TEST_SECONDS: seconds } = process.env;

const descriptor = journal ? openSync(journal, 'a') : -1;
/** @type {Map<string, string>} */
const failing = new Map(journal ? JSON.parse(readFileSync(`${journal}.failing`, 'utf8')) : []);
/** @type {Map<string, number>} */
const uses = new Map();
/** @type {object[]} */
let running = [];
/** @type {{ error?: string, exited?: boolean }} */
let ending = {};
/** @type {NodeJS.Timeout | undefined} */
let idle;
let isFrozen = false;
/** @type {number | undefined} */
let notedAt;

function note() {
  const took = notedAt === undefined || ending.exited ? 0 : uptime() - notedAt;
  notedAt = uptime();
  const entry = { source: `${process.pid}.${threadId}`, running: running[running.length - 1], took, ...ending };
  try {
    writeSync(descriptor, `${JSON.stringify(entry)}\n`);
  } catch {
    // A test has faked the file system. The next entry says it all again.
  }
}

function leave() {
  writeSync(2, `${process.argv[1]} timed out: its process was still there ${seconds} seconds after its last test\n`);
  exit();
}

/** When a process ends, runners close the test that it ended in. That one must stay on record. */
function watchTheEnd() {
  // What the tests start is no part of this run.
  delete process.env.LOCKSTEP_JOURNAL;
  process.on('uncaughtExceptionMonitor', (error) => {
    ending = { error: String(error?.stack ?? error).slice(0, 4000) };
  });
  process.prependListener('beforeExit', () => {
    isFrozen = isFrozen || running.length > 0;
  });
  process.prependListener('exit', () => {
    isFrozen = true;
    ending.exited = true;
    note();
  });
}

/**
 * Notes that a test begins. `fail` is there if it must not run, and takes the place of its body.
 * @param {string} name
 * @param {object} [more]
 */
function begin(name, more) {
  if (uses.size === 0) watchTheEnd();
  uses.set(name, (uses.get(name) ?? 0) + 1);
  const test = { key: `${name} #${uses.get(name)}`, ...more };
  const message = failing.get(test.key);
  /** @param {object[]} tests */
  const update = (tests) => {
    if (isFrozen) return;
    [running, ending] = [tests, {}];
    note();
    clearTimeout(idle);
  };
  update([...running, test]);
  const end = () => {
    if (running.includes(test)) update(running.filter((other) => other !== test));
  };
  const endOrLeave = () => {
    end();
    clearTimeout(idle);
    // A server that a test left open would keep the runner from ever finishing its report.
    if (running.length === 0) idle = setTimeout(leave, Number(seconds) * 1000).unref();
  };
  const fail = () => {
    throw Object.assign(new Error(message), { stack: message });
  };
  return { end, endOrLeave, message, fail: message === undefined ? undefined : fail };
}

/** For a runner in which each test or hook ends when the next begins. */
function inSequence() {
  let end = () => {};
  return {
    /** @type {typeof begin} */
    next(name, more) {
      end();
      const test = begin(name, more);
      end = test.end;
      return test;
    },
    finish: () => end(),
  };
}

/**
 * @param {Internal} object
 * @param {string} method
 * @param {(self: Internal, args: Internal[]) => unknown} first It may change the arguments.
 */
function before(object, method, first) {
  const original = object[method];
  object[method] = function (/** @type {unknown[]} */ ...args) {
    first(this, args);
    return original.apply(this, args);
  };
}

/** node:test and tap both start a test's body through an AsyncResource. */
function watchAsyncResources() {
  before(AsyncResource.prototype, 'runInAsyncScope', (resource, args) => {
    const kind = resource.constructor.name;
    if (((kind === 'Test' && resource.parent) || kind === 'TestHook') && args[0] === resource.fn && resource.postRun) {
      const { endOrLeave, fail } = begin(resource.name);
      before(resource, 'postRun', () => {
        delete resource.postRun;
        endOrLeave();
      });
      args[0] = fail ?? args[0];
    }
    if (kind === 'TapWrap' && args[0] === resource.test?.main) startTapTest(resource.test, args);
  });
}

/** @type {(test: Internal, args: Internal[]) => void} The last argument is called when the test ends. */
function startTapTest(test, args) {
  if (!test.parent || !test.cb) return;
  const { endOrLeave, fail } = begin(test.name);
  before(args, String(args.length - 1), endOrLeave);
  test.cb = fail ?? test.cb;
}

/** @param {Internal} module Up to version 12, which has no AsyncResource. */
function watchOldTap({ exports: Test }) {
  before(Test.prototype, 'main', (test, args) => test.hook || startTapTest(test, args));
}

/** @param {Internal} module */
function watchTape({ exports: Test }) {
  before(Test.prototype, 'run', (test) => {
    const { endOrLeave, message } = begin(test.name);
    test.once('end', endOrLeave);
    if (message !== undefined) test._cb = () => test.end(message);
  });
}

/** @param {Internal} module */
function watchQUnit({ exports: QUnit }) {
  let end = () => {};
  QUnit.testStart((/** @type {Internal} */ { module, name }) => {
    const { endOrLeave, fail } = begin(`${module} ${name}`);
    end = endOrLeave;
    if (fail) QUnit.config.current.callback = fail;
  });
  QUnit.testDone(() => end());
}

/**
 * A function that declares tests, and those that hang from it such as `serial`, with every body watched.
 * @param {Internal} declare
 * @returns {Internal}
 */
function withWatchedBodies(declare) {
  /** @type {(body: Internal, name: string) => Internal} */
  const watched = (body, name) =>
    new Proxy(body, {
      apply(_, self, args) {
        const { end, message } = begin(name);
        let result;
        try {
          // Not by `fail`: an error whose stack has no frame ends AVA's reporter.
          if (message !== undefined) throw new Error(message);
          result = Reflect.apply(body, self, args);
          return result;
        } finally {
          if (typeof result?.then === 'function') result.then(end, end);
          else end();
        }
      },
    });
  return new Proxy(declare, {
    get: (_, key) =>
      typeof declare[key] === 'function' && !(key in Function) ? withWatchedBodies(declare[key]) : declare[key],
    apply(_, self, args) {
      const body = args.findIndex((each) => typeof each === 'function');
      if (body >= 0) args[body] = watched(args[body], body > 0 ? String(args[0]) : '');
      return Reflect.apply(declare, self, args);
    },
  });
}

/** @param {Internal} module */
function watchLab({ exports: lab }) {
  const { script } = lab;
  lab.script = (/** @type {unknown} */ options) => {
    const made = script(options);
    return Object.assign(made, { test: withWatchedBodies(made.test), it: withWatchedBodies(made.it) });
  };
}

/** @param {Internal} ava */
function watchAva(ava) {
  ava.exports = withWatchedBodies(ava.exports);
}

exports.before = before;
exports.begin = begin;

/**
 * Called by our reporter.
 * @param {Internal} runner
 */
exports.watchMocha = (runner) => {
  if (!journal) return;
  const { next, finish } = inSequence();
  /** @param {Internal} runnable */
  const watch = (runnable) => {
    // Not `run` itself, whose prototype tests that start a Mocha of their own would share.
    before(runnable, 'run', () => {
      delete runnable.run;
      const { fail } = next(`${runnable.file ?? ''} ${runnable.fullTitle()}`);
      runnable.fn = fail ?? runnable.fn;
      if (runnable.timeout() > Number(seconds) * 1000) runnable.timeout(Number(seconds) * 1000);
    });
  };
  runner.on('test', watch).on('hook', watch).on('end', finish);
};

/** @param {Internal} loaded What Jest calls to run one file: jest-circus, or before Jest 27 jest-jasmine2. */
function watchJest(loaded) {
  const runFile = loaded.exports.default ?? loaded.exports;
  /** @param {Internal[]} args */
  const watched = async (...args) => {
    const [, , environment, runtime, file] = args;
    const { next, finish } = inSequence();
    /** @type {(name: string, holder: Internal) => void} */
    const start = (name, holder) => {
      holder.fn = next(`${file} ${name}`).fail ?? holder.fn;
    };
    if (!environment.handleTestEvent) environment.handleTestEvent = () => {};
    before(environment, 'handleTestEvent', (_, [{ name, test, hook }]) => {
      if (name === 'test_fn_start') start(test.name, test);
      if (name === 'hook_start') start(hook.type, hook);
    });
    before(runtime, 'requireModule', (_, [from, name]) => {
      const Spec = from === file && name === undefined && environment.global.jasmine?.Spec;
      if (Spec) before(Spec.prototype, 'execute', (spec) => start(spec.description, spec.queueableFn));
    });
    const whole = begin(file, { loading: true });
    try {
      whole.fail?.();
      return await runFile(...args);
    } finally {
      finish();
      whole.end();
    }
  };
  loaded.exports = Object.assign(watched, loaded.exports, { default: watched });
}

/** Each worker keeps the task that it is on in a global, which is there before a test file loads. */
function watchVitest() {
  const { next, finish } = inSequence();
  const watched = new WeakSet();
  const look = () => {
    const state = Reflect.get(globalThis, '__vitest_worker__');
    if (!state || watched.has(state)) return;
    watched.add(state);
    let { current } = state;
    const set = (/** @type {Internal} */ task) => {
      current = task;
      finish();
      if (!/^(test|custom)$/.test(task?.type) || !/^(run|queued)$/.test(task.mode)) return;
      const file = task.file?.filepath;
      if (!next(`${file} ${task.name}`, { skippedAs: { file, title: task.name } }).fail) return;
      task.mode = 'skip';
      finish();
    };
    Object.defineProperty(state, 'current', { get: () => current, set, enumerable: true, configurable: true });
  };
  setInterval(look, 2).unref();
}

/** @type {[RegExp, (module: Internal) => void][]} */
const WATCHED = [
  [/node_modules\/tape\/lib\/test\.js$/, watchTape],
  [/node_modules\/tap\/lib\/test\.js$/, watchOldTap],
  [/node_modules\/qunit\/qunit\/qunit\.js$/, watchQUnit],
  [/node_modules\/ava\/lib\/worker\/main\.c?js$/, watchAva],
  [/node_modules\/(@hapi\/)?lab\/lib\/index\.js$/, watchLab],
  [/\/(jest-circus\/(build\/)?runner|jest-jasmine2\/build\/index)\.js$/, watchJest],
];

/** @type {(file: RegExp, watch: (module: Internal) => void) => void} */
exports.whenLoaded = (file, watch) => void WATCHED.push([file, watch]);

// `node --test` itself only starts a process for each file.
if (journal && (!process.execArgv.includes('--test') || process.env.NODE_TEST_CONTEXT)) {
  watchAsyncResources();
  if (process.env.VITEST) watchVitest();
  /** @type {Internal} */
  const { prototype } = Module;
  const { load } = prototype;
  prototype.load = function (/** @type {string} */ file) {
    const result = load.call(this, file);
    WATCHED.find(([pattern]) => pattern.test(file))?.[1](this);
    return result;
  };
}
