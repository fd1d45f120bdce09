// Mocha's JSON, for every version of Mocha, written as each result comes so that a crash loses none.
const fs = require('node:fs');

function neverBail(suite) {
  suite.bail(false);
  for (const child of suite.suites) neverBail(child);
}

module.exports = function Reporter(runner) {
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
    const document = { stats: { suites: 0 }, passes: [], failures: [], [list]: [result] };
    fs.appendFileSync(process.env.REPORT, `${JSON.stringify(document)}\n`);
    if (error) console.error(`failed: ${result.fullTitle.slice(0, 200)}\n${err.stack}`);
  };
  neverBail(runner.suite);
  runner.on('pass', (test) => write('passes', test));
  runner.on('pending', (test) => write('pending', test));
  runner.on('fail', (test, error) => write('failures', test, error));
  // A test may have left a server open.
  runner.on('end', () => setTimeout(() => process.exit(runner.failures ? 1 : 0), 1000).unref());
};
