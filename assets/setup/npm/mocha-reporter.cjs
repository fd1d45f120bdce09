// Mocha's JSON, for every version of Mocha, written as each result comes so that a crash loses none.
const fs = require('node:fs');
const { watchMocha } = require('./probe.cjs');

/**
 * @typedef {{ bail(stop: boolean): void, suites: Suite[] }} Suite
 * @typedef {{ title: unknown, fullTitle(): string, file?: string, parent?: { file?: string } }} Test
 * @typedef {import('node:events').EventEmitter & { suite: Suite, failures: number }} Runner
 */

const report = () => /** @type {string} */ (process.env.REPORT);

// Each document is begun ahead of its result, so a run that never ends leaves a report that is cut short.
const OPENING = '{"stats":{"suites":0},';
const NO_RESULTS = { passes: [], failures: [] };

/** @param {Suite} suite */
function neverBail(suite) {
  suite.bail(false);
  for (const child of suite.suites) neverBail(child);
}

/** @param {Runner} runner */
module.exports = function Reporter(runner) {
  let ahead = OPENING;
  /** @param {object} results */
  const append = (results) => {
    const rest = JSON.stringify({ ...NO_RESULTS, ...results }).slice(1);
    fs.appendFileSync(report(), `${ahead ? '' : OPENING}${rest}\n${ahead}`);
  };
  /** @type {(list: string, test: Test, error?: Error) => void} */
  const write = (list, test, error) => {
    const err = error
      ? { message: String(error.message).slice(0, 2000), stack: String(error.stack).slice(0, 4000) }
      : {};
    const result = {
      title: String(test.title),
      fullTitle: test.fullTitle(),
      file: test.file ?? test.parent?.file,
      err,
    };
    append({ [list]: [result] });
    if (error) console.error(`failed: ${result.fullTitle.slice(0, 200)}\n${err.stack}`);
  };
  fs.appendFileSync(report(), OPENING);
  neverBail(runner.suite);
  watchMocha(runner);
  runner.on('pass', (test) => write('passes', test));
  runner.on('pending', (test) => write('pending', test));
  runner.on('fail', (test, error) => write('failures', test, error));
  runner.once('end', () => {
    ahead = '';
    fs.appendFileSync(report(), `${JSON.stringify(NO_RESULTS).slice(1)}\n`);
  });
  // A test may have left a server open.
  runner.on('end', () => setTimeout(() => process.exit(runner.failures ? 1 : 0), 1000).unref());
};
