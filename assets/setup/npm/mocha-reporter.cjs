// Mocha's JSON, for every version of Mocha, written as each result comes so that a crash loses none.
const fs = require('node:fs');
const { watchMocha } = require('./probe.cjs');

// Each document is begun ahead of its result, so a run that never ends leaves a report that is cut short.
const OPENING = '{"stats":{"suites":0},';
const NO_RESULTS = { passes: [], failures: [] };

function neverBail(suite) {
  suite.bail(false);
  for (const child of suite.suites) neverBail(child);
}

module.exports = function Reporter(runner) {
  let ahead = OPENING;
  const append = (results) => {
    const rest = JSON.stringify({ ...NO_RESULTS, ...results }).slice(1);
    fs.appendFileSync(process.env.REPORT, `${ahead ? '' : OPENING}${rest}\n${ahead}`);
  };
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
  fs.appendFileSync(process.env.REPORT, OPENING);
  neverBail(runner.suite);
  watchMocha(runner);
  runner.on('pass', (test) => write('passes', test));
  runner.on('pending', (test) => write('pending', test));
  runner.on('fail', (test, error) => write('failures', test, error));
  runner.once('end', () => {
    ahead = '';
    fs.appendFileSync(process.env.REPORT, `${JSON.stringify(NO_RESULTS).slice(1)}\n`);
  });
  // A test may have left a server open.
  runner.on('end', () => setTimeout(() => process.exit(runner.failures ? 1 : 0), 1000).unref());
};
