const { checkCard } = require('./card.js');
const { openLog } = require('./logging.js');

function createCheckout({ gateway, write }) {
  const serviceLog = openLog(write);

  return function pay({ headers, card, cents }) {
    const log = serviceLog.child({ headers });
    log.info('payment requested', { card, cents });
    try {
      checkCard(card);
      return { paid: true, receipt: gateway.charge(card, cents) };
    } catch (error) {
      log.error('payment failed', { reason: error.message });
      return { paid: false, reason: error.message };
    }
  };
}

module.exports = { createCheckout };
