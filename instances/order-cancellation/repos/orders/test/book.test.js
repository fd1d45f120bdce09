import assert from 'node:assert/strict';
import { test } from 'node:test';
import { OrderBook } from '../src/book.js';

function bookWithOrder() {
  const book = new OrderBook();
  book.place({ item: 'kettle', quantity: 2 });
  return book;
}

test('refuses an order for nothing', () => {
  assert.throws(() => new OrderBook().place({ item: 'kettle', quantity: 0 }), { status: 400 });
});

test('shipping twice is harmless', () => {
  const book = bookWithOrder();
  book.ship(1);
  assert.equal(book.ship(1).status, 'shipped');
});
