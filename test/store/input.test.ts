import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decode, readText } from '../../src/store/input.ts';
import { folder } from '../support/files.ts';

const wide = (text) => Buffer.from(text, 'utf16le');

it('reads the same text from UTF-8 and UTF-16, in either order, marked or not', () => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), (rest) => {
    const text = `title: 一 ${rest}`;
    for (const saved of [text, `\uFEFF${text}`]) {
      for (const bytes of [Buffer.from(saved), wide(saved), wide(saved).swap16()]) expect(decode(bytes)).toBe(text);
    }
  });
  fc.assert(property, { seed: 4 });
});

it.for([
  [Buffer.from('a\nb\ncafé\n', 'latin1'), 'note:3: this is not valid UTF-8'],
  [wide('a\nb\uD83D\nc'), 'note:2: this is not valid UTF-16'],
  [wide('a\nbc').subarray(0, -1), 'note:2: this is not valid UTF-16'],
])('names the line of bytes that are no text (%#)', async ([note, message]) => {
  await expect(readText(`${folder({ note })}/note`)).rejects.toThrow(message);
});
