import { readFileSync } from 'node:fs';
import { bar, count, share } from './tally.mjs';

const width = Number(process.argv[2]);
const pairs = count(readFileSync('/dev/stdin', 'utf8'));
const total = pairs.reduce((sum, [, n]) => sum + n, 0);
const lengthOf = (word) => [...word].length;
const longest = Math.max(0, ...pairs.map(([word]) => lengthOf(word)));
console.log(`${total} words, ${pairs.length} different`);
for (const [word, n] of pairs) {
  const percent = String(share(n, total)).padStart(3);
  console.log(`${word}${' '.repeat(longest - lengthOf(word))} ${bar(n, pairs[0][1], width)} ${percent}%`);
}
