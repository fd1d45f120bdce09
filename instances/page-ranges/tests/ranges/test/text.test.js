const assert = require('node:assert/strict');
const { test } = require('node:test');
const { RangeSet, format, parse } = require('..');

test('pages and spans are read, whatever the spacing', () => {
  assert.deepEqual(parse(' 7,, 1 - 3 ,').spans, [[1, 3], [7, 7]]);
  assert.equal(parse('').size, 0);
});

test('open ends reach the first page and the last', () => {
  assert.deepEqual(parse('-2, 8-', 10).spans, [[1, 2], [8, 10]]);
});

test('pages beyond the last are left out', () => {
  assert.deepEqual(parse('3-20, 15, 12-', 5).spans, [[3, 5]]);
});

test('a bad item is named', () => {
  for (const item of ['x7', '-', '1-2-3', '5-']) {
    assert.throws(() => parse(`1, ${item}`), (error) => error instanceof SyntaxError && error.message.includes(item));
  }
});

test('page 0 and a backward span are out of range', () => {
  for (const text of ['0', '5-2']) assert.throws(() => parse(text), RangeError);
});

test('a set is written with two neighbours apart', () => {
  assert.equal(format(new RangeSet([[1, 3], [5, 6], [9, 9]])), '1-3, 5, 6, 9');
  assert.equal(format(new RangeSet()), '');
});
