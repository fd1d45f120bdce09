const SECONDS = { s: 1, m: 60, h: 3600 };

/** The seconds in a text such as 1h30m. */
function parseDuration(text) {
  if (!/^(\d+[a-z])+$/.test(text)) throw new RangeError(`not a duration: ${text}`);
  let total = 0;
  for (const [, count, unit] of text.matchAll(/(\d+)([a-z])/g)) {
    if (!SECONDS[unit]) throw new RangeError(`unknown unit ${unit}`);
    total += Number(count) * SECONDS[unit];
  }
  return total;
}

module.exports = { parseDuration };
