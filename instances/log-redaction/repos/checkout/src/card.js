function passesLuhn(digits) {
  const sum = [...digits].reverse().reduce((total, digit, index) => {
    const value = Number(digit) * (index % 2 === 1 ? 2 : 1);
    return total + (value > 9 ? value - 9 : value);
  }, 0);
  return sum % 10 === 0;
}

function checkCard(card) {
  if (!/^\d{12,19}$/.test(card.number) || !passesLuhn(card.number)) {
    throw new Error(`invalid card number ${card.number}`);
  }
  if (!/^\d{3,4}$/.test(card.cvc)) throw new Error('invalid security code');
}

module.exports = { checkCard };
