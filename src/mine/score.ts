import { groupBy, maxBy, sum } from '../common/collections.ts';
import type { Change, Clue, Link } from './change.ts';

/** The log-odds of two changes about which nothing is known. */
const PRIOR = -6;
/** Where the code was not read, that no bump and no shared name was seen is no evidence against. */
const PRIOR_UNREAD = -4;

const CHORE =
  /^\W*(chore|style|ci|build|docs?|tests?|perf|types?)\b|\b(lint\w*|format(ting|ter)|prettier|ruff|flake8|black|mypy|pyright|pyupgrade|clippy|rustfmt|gofmt|typos?|spelling|typings?|typescript|eslint config|jest|vitest|tox|type (hint|annotation)s?|jsdoc|esm|pre-commit|dev-dependencies|(drop|remove)\w* (support for )?(python|node|py\d))\b/i;

/** The strongest clue of each kind, strongest first. */
export function distinctClues(clues: readonly Clue[]): Clue[] {
  return [...groupBy(clues, (clue) => clue.kind).values()]
    .flatMap((ofKind) => maxBy(ofKind, (clue) => clue.weight) ?? [])
    .sort((a, b) => b.weight - a.weight);
}

/** What the two changes look like, apart from what ties them: `verify` can keep only what tests can show. */
export function shapeOf({ upstream, downstream }: Link): Clue {
  const isLarge = (change: Change): boolean => change.files.source > 25;
  const traits: [boolean, string, number][] = [
    [downstream.files.test > 0, 'downstream changes tests', 0.7],
    // Then only a test that the upstream change breaks can need both.
    [downstream.files.test === 0, 'downstream changes no test', -2],
    [downstream.files.test + upstream.files.test === 0, 'nor does upstream', -0.5],
    [CHORE.test(downstream.title), 'downstream reads like upkeep', -1],
    [CHORE.test(upstream.title), 'upstream reads like upkeep', -1],
    [isLarge(downstream) || isLarge(upstream), 'a side is very large', -0.7],
  ];
  const held = traits.filter(([holds]) => holds);
  return {
    kind: 'shape',
    detail: held.map(([, words]) => words).join('; '),
    weight: sum(held.map(([, , weight]) => weight)),
  };
}

/** The log-odds that the two changes belong together. */
export function tieOf(link: Link): number {
  const prior = link.upstream.vocabulary && link.downstream.vocabulary ? PRIOR : PRIOR_UNREAD;
  return prior + sum(distinctClues(link.clues).map((clue) => clue.weight));
}

/** The log-odds that they also make an instance. */
export function logOdds(link: Link): number {
  return tieOf(link) + shapeOf(link).weight;
}

/** Between 0 and 1. The curve is gentle, so that the strongest candidates still differ. */
export function scoreOf(odds: number): number {
  return Math.round(10_000 / (1 + Math.exp(-odds / 2))) / 10_000;
}
