export function count(text) {
  const counts = new Map();
  const words = text.split(/\s+/).map((part) => part.replace(/^[.,;:!?]+|[.,;:!?]+$/g, ''));
  for (const word of words.filter(Boolean)) counts.set(word, (counts.get(word) ?? 0) + 1);
  // UTF-8 sorts as code points do, and UTF-16 does not.
  return [...counts].sort(([a, m], [b, n]) => n - m || Buffer.compare(Buffer.from(a), Buffer.from(b)));
}

export function share(part, whole) {
  const exact = (100 * part) / whole;
  return exact % 1 === 0.5 ? 2 * Math.round(exact / 2) : Math.round(exact);
}

export function bar(part, most, width) {
  return '#'.repeat(Math.floor((width * part) / most)).padEnd(width, '.');
}
