import { firstFew } from '../common/text.ts';
import type { Verification } from '../instance/verification.ts';

export type Drift = NonNullable<Verification['drift']>;

const MAX_NAMED = 20;

/** Undefined when both sets hold the same tests. */
export function driftBetween(before: readonly string[], after: readonly string[]): Drift | undefined {
  const only = (own: readonly string[], other: ReadonlySet<string>): string[] =>
    own.filter((id) => !other.has(id)).sort();
  const drift = { dropped: only(before, new Set(after)), added: only(after, new Set(before)) };
  return drift.dropped.length + drift.added.length > 0 ? drift : undefined;
}

export function describeDrift({ dropped, added }: Drift): string {
  const named = (label: string, ids: readonly string[]): string[] =>
    ids.length > 0 ? [`${label}: ${firstFew(ids, MAX_NAMED)}.`] : [];
  return [...named('No longer graded', dropped), ...named('Newly graded', added)].join(' ');
}
