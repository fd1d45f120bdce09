const { slugify } = require('textkit');

function permalink(post) {
  return `/${post.date.slice(0, 4)}/${slugify(post.title)}`;
}

module.exports = { permalink };
