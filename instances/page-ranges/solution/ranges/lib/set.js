const isPage = (value) => Number.isSafeInteger(value) && value >= 1;

class RangeSet {
  #spans = [];

  constructor(spans = []) {
    for (const [first, last] of [...spans].sort((a, b) => a[0] - b[0])) {
      if (!isPage(first) || !isPage(last) || last < first) throw new RangeError(`bad span: ${first}-${last}`);
      const previous = this.#spans.at(-1);
      if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
      else this.#spans.push([first, last]);
    }
  }

  get spans() {
    return this.#spans.map((span) => [...span]);
  }

  get size() {
    return this.#spans.reduce((sum, [first, last]) => sum + last - first + 1, 0);
  }

  has(page) {
    return isPage(page) && this.#spans.some(([first, last]) => first <= page && page <= last);
  }

  union(other) {
    return new RangeSet([...this.#spans, ...other.spans]);
  }

  intersect(other) {
    const pairs = this.#spans.flatMap(([a, b]) => other.spans.map(([c, d]) => [Math.max(a, c), Math.min(b, d)]));
    return new RangeSet(pairs.filter(([first, last]) => first <= last));
  }

  subtract(other) {
    const taken = [[0, 0], ...other.spans];
    const gaps = taken.map(([, last], at) => [last + 1, taken[at + 1] ? taken[at + 1][0] - 1 : Number.MAX_SAFE_INTEGER]);
    return this.intersect(new RangeSet(gaps.filter(([first, last]) => first <= last)));
  }

  *[Symbol.iterator]() {
    for (const [first, last] of this.#spans) for (let page = first; page <= last; page++) yield page;
  }
}

module.exports = { RangeSet };
