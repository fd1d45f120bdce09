const LEVELS = ['debug', 'info', 'error'];

function createLogger({ write, level = 'info', bound = {} }) {
  if (!LEVELS.includes(level)) throw new RangeError(`unknown level ${level}`);

  function log(at, message, fields) {
    if (LEVELS.indexOf(at) < LEVELS.indexOf(level)) return;
    write(JSON.stringify({ level: at, message, ...bound, ...fields }));
  }

  return {
    debug: (message, fields) => log('debug', message, fields),
    info: (message, fields) => log('info', message, fields),
    error: (message, fields) => log('error', message, fields),
    child: (fields) => createLogger({ write, level, bound: { ...bound, ...fields } }),
  };
}

module.exports = { createLogger };
