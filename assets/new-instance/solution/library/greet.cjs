const GREETINGS = { en: 'Hello', fr: 'Bonjour' };

exports.greet = (name, language = 'en') => `${GREETINGS[language]}, ${name}`;
