import { diffLines } from 'diff';

const MAX_TESTS = 20;

/**
 * The lines on which a file's tests are declared, and the places in that list of every new or changed test, and then of
 * the nearest, up to the limit. None is kept where none changed.
 */
export function nearbyTests(before: string, after: string, declares: RegExp): { starts: number[]; kept: Set<number> } {
  const starts = after.split('\n').flatMap((text, index) => (declares.test(text) ? index + 1 : []));
  const ownerOf = (line: number): number => starts.findLastIndex((start) => start <= line);
  const changed = [...new Set(changedLines(before, after).map(ownerOf))].filter((index) => index >= 0);
  const distanceOf = (index: number): number => Math.min(...changed.map((each) => Math.abs(each - index)));
  const nearestFirst = changed.length > 0 ? [...starts.keys()].sort((a, b) => distanceOf(a) - distanceOf(b)) : [];
  const kept = nearestFirst.filter((index, rank) => rank < MAX_TESTS || distanceOf(index) <= 1);
  return { starts, kept: new Set(kept) };
}

/** Of the later text. A removal counts as the lines on both sides of it. */
function changedLines(before: string, after: string): number[] {
  const lines: number[] = [];
  let next = 1;
  for (const { added, removed, count } of diffLines(before, after)) {
    if (removed) lines.push(next - 1, next);
    else next += count;
    // What is added may be the decorator of the test that follows.
    if (added) for (let line = next - count; line <= next; line++) lines.push(line);
  }
  return lines;
}
