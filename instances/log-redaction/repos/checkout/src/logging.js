const logkit = require('logkit');

function openLog(write) {
  return logkit.createLogger({ write, bound: { service: 'checkout' } });
}

module.exports = { openLog };
