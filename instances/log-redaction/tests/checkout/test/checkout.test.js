const assert = require('node:assert/strict');
const { test } = require('node:test');
const { checkCard } = require('../src/card.js');
const { createCheckout } = require('../src/checkout.js');

const goodCard = () => ({ number: '4242424242424242', cvc: '123', expires: '04/31' });

function payWith(card) {
  const records = [];
  const charged = [];
  const gateway = { charge: (...args) => charged.push(args) };
  const pay = createCheckout({ gateway, write: (line) => records.push(JSON.parse(line)) });
  const result = pay({ headers: { authorization: 'Bearer example', accept: 'text/html' }, card, cents: 950 });
  return { result, records, charged };
}

test('refuses a security code that is too short', () => {
  assert.throws(() => checkCard({ ...goodCard(), cvc: '12' }), /invalid security code/);
});

test('the gateway gets the real card', () => {
  assert.deepEqual(payWith(goodCard()).charged, [[goodCard(), 950]]);
});

test('the error for a bad number does not quote it', () => {
  assert.throws(() => checkCard({ ...goodCard(), number: '4242424242424241' }), { message: 'invalid card number' });
});

test('logs the last four digits and no security code', () => {
  const [requested] = payWith(goodCard()).records;
  assert.deepEqual(requested.card, { number: '4242'.padStart(16, '*'), cvc: '[redacted]', expires: '04/31' });
});

test('hides the bearer token when a payment fails', () => {
  const [, failed] = payWith({ ...goodCard(), cvc: '1' }).records;
  assert.deepEqual(failed.headers, { authorization: '[redacted]', accept: 'text/html' });
});
