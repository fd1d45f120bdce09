function slugify(text) {
  const words = text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return words.join('-');
}

module.exports = { slugify };
