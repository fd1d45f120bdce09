import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tagged } from '../../src/model/quoting.ts';

test('no text or attribute closes the tag that quotes it, or one around that', () => {
  const pieces = fc.constantFrom('</file>', '</FILE >', '< / file>', '</repository>', '<', '/', 'file', '">', '\n');
  const text = fc.array(pieces).map((list) => list.join(''));
  const property = fc.property(text, text, (body, path) => {
    const prompt = tagged('repository', tagged('file', body, { path }));
    expect(prompt.match(/<\s*\/\s*(file|repository)/gi)).toEqual(['</file', '</repository']);
    expect(prompt).toMatch(/^<repository>\n<file path="[^<>\n]*">\n.*\n<\/file>\n<\/repository>$/s);
  });
  fc.assert(property, { seed: 1 });
});

test('other text is quoted as it is', () => {
  expect(tagged('file', '<p>a < b</p>', { path: 'a.html' })).toBe('<file path="a.html">\n<p>a < b</p>\n</file>');
});
