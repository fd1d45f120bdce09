const assert = require('node:assert/strict');
const { test } = require('node:test');
const { RangeSet } = require('../lib/set');

const of = (...spans) => new RangeSet(spans);

test('spans are sorted, and merged where they overlap or touch', () => {
  assert.deepEqual(of([10, 12], [1, 5], [2, 3], [6, 7]).spans, [[1, 7], [10, 12]]);
  assert.deepEqual(new RangeSet().spans, []);
});

test('a span that is none is refused', () => {
  for (const span of [[0, 1], [3, 2], [1, 2.5], ['1', 2]]) assert.throws(() => of(span), RangeError);
});

test('a set cannot be changed through its spans', () => {
  const set = of([1, 2]);
  Reflect.set(set.spans[0], 1, 9);
  assert.equal(set.size, 2);
});

test('it has its pages, and nothing between them', () => {
  assert.deepEqual([1, 2, 2.5, 4, 5].map((page) => of([2, 4]).has(page)), [false, true, false, true, false]);
});

test('union', () => {
  assert.deepEqual(of([1, 2], [8, 9]).union(of([3, 4])).spans, [[1, 4], [8, 9]]);
});

test('intersect', () => {
  assert.deepEqual(of([1, 5], [8, 9]).intersect(of([5, 8])).spans, [[5, 5], [8, 8]]);
});

test('subtract', () => {
  assert.deepEqual(of([1, 9]).subtract(of([1, 2], [5, 5], [9, 20])).spans, [[3, 4], [6, 8]]);
});

test('it yields its pages in order', () => {
  assert.deepEqual([...of([9, 10], [2, 2])], [2, 9, 10]);
});

test('a billion pages are no burden', () => {
  assert.equal(of([1, 1e9]).subtract(of([2, 11])).size, 1e9 - 10);
});
