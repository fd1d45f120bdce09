const { greet } = require('../library/greet.cjs');

exports.welcome = (user) => `${greet(user.name, user.language)}!`;
