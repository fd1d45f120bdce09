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
