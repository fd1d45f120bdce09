import path from 'node:path/posix';
import { diffLines } from 'diff';
import { quote } from '../../common/shell-words.ts';
import type { RepoChange } from './ecosystem.ts';

// Where each test starts a server and waits on it, a long file takes minutes, and some test in it times out by chance.

const MAX_TESTS = 20;

/** Lines count from 1, and both ends are inside. */
type Span = [first: number, last: number];

/**
 * A shell word that sets $LOCKSTEP_LEAVE_OUT: `FILE:FIRST-LAST` on each line, for the tests that are far from any changed
 * one. A runner drops those that are declared there, so one that `declares` does not match still runs beside a changed
 * one. `files` are from `dir`.
 */
export function leavingOutDistant(repo: RepoChange, dir: string, files: readonly string[], declares: RegExp): string[] {
  const places = (repo.startsServer && !repo.listed ? files : []).flatMap((file) => {
    const [before = '', after = ''] = [repo.base, repo.head].map((end) => end.text(path.join(dir, file)));
    return distantSpans(before, after, declares).map(([first, last]) => `${file}:${first}-${last}`);
  });
  return places.length > 0 ? [`LOCKSTEP_LEAVE_OUT=${quote(places.join('\n'))}`] : [];
}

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
  return { starts, kept: new Set(nearestFirst.slice(0, Math.max(MAX_TESTS, changed.length))) };
}

/** A file in which no test changed is run whole. */
function distantSpans(before: string, after: string, declares: RegExp): Span[] {
  const { starts, kept } = nearbyTests(before, after, declares);
  if (kept.size === 0) return [];
  const spans: Span[] = [];
  for (const [index, start] of starts.entries()) {
    if (kept.has(index)) continue;
    const open = kept.has(index - 1) ? undefined : spans.at(-1);
    if (open) open[1] = start;
    // A runner may place a test at its decorators, which stand after the start of the one before.
    else spans.push([(starts[index - 1] ?? 0) + 1, start]);
  }
  return spans;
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
