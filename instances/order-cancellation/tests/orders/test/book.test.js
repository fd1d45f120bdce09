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

test('a cancelled order keeps its first reason', () => {
  const book = bookWithOrder();
  book.cancel(1, 'ordered twice');
  const order = book.cancel(1, 'too slow');
  assert.deepEqual([order.status, order.cancelReason], ['cancelled', 'ordered twice']);
});

test('cancelling takes a known order and a reason', () => {
  const book = bookWithOrder();
  assert.throws(() => book.cancel(2, 'too slow'), { status: 404 });
  assert.throws(() => book.cancel(1, '  '), { status: 400, message: 'a reason is required' });
  assert.throws(() => book.cancel(1), { status: 400, message: 'a reason is required' });
});

test('a shipped order cannot be cancelled', () => {
  const book = bookWithOrder();
  book.ship(1);
  assert.throws(() => book.cancel(1, 'too slow'), { status: 409, message: 'order has already shipped' });
});

test('a cancelled order cannot be shipped', () => {
  const book = bookWithOrder();
  book.cancel(1, 'too slow');
  assert.throws(() => book.ship(1), { status: 409, message: 'order is cancelled' });
});
