import type { Link, Period } from './change.ts';
import type { Funnel } from './funnel.ts';
import type { CanSpan } from './graph.ts';

/** An upstream change that is spread over several may take in this many, counting those in between. */
export const MAX_SPAN_CHANGES = 12;

export interface MiningContext {
  period: Period;
  funnel: Funnel;
  /** Something was passed over, or the run has to wait. */
  warn(message: string): void;
  progress(text: string): void;
  signal?: AbortSignal | undefined;
}

/** What clones or GitHub give the graph. */
export interface Findings {
  links: Link[];
  canSpan: CanSpan;
}

/** Upstream changes of a chain, and ones that trail their downstream, lie a little outside the period. */
export function widen({ since, until }: Period, seconds: number): Period {
  return { since: since - seconds, until: until + seconds };
}
