const { RangeSet } = require('./lib/set');
const { format, parse } = require('./lib/text');

module.exports = { RangeSet, format, parse };
