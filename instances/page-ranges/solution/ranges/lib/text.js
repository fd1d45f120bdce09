const { RangeSet } = require('./set');

function spanOf(item, pageCount) {
  if (/^\d+$/.test(item)) return [Number(item), Number(item)];
  const [, from, to] = /^(\d*)\s*-\s*(\d*)$/.exec(item) ?? [];
  if (!to && (!from || pageCount === undefined)) throw new SyntaxError(`bad item: ${item}`);
  const first = from ? Number(from) : 1;
  return [first, to ? Number(to) : Math.max(first, pageCount)];
}

function parse(text, pageCount) {
  const items = text.split(',').map((item) => item.trim());
  const set = new RangeSet(items.filter(Boolean).map((item) => spanOf(item, pageCount)));
  return pageCount === undefined ? set : set.intersect(new RangeSet(pageCount > 0 ? [[1, pageCount]] : []));
}

function format(set) {
  const write = ([first, last]) => (first === last ? first : `${first}${last === first + 1 ? ', ' : '-'}${last}`);
  return set.spans.map(write).join(', ');
}

module.exports = { format, parse };
