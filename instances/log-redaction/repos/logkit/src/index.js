const { createLogger } = require('./logger.js');

module.exports = { createLogger };
