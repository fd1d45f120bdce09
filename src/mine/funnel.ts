export interface FunnelStep {
  /** What is counted, such as "changes in clones". */
  step: string;
  found: number;
  /** How many went, by reason. */
  dropped: Record<string, number>;
  kept: number;
}

/** Counts what goes at each step of mining, and why. */
export class Funnel {
  readonly steps: FunnelStep[] = [];

  /** The items that have no reason to go. A step that is sifted again adds up. */
  sift<T>(step: string, items: readonly T[], reasonOf: (item: T) => string | undefined): T[] {
    const counts = this.steps.find((each) => each.step === step) ?? { step, found: 0, dropped: {}, kept: 0 };
    if (!this.steps.includes(counts)) this.steps.push(counts);
    return items.filter((item) => {
      const reason = reasonOf(item);
      counts.found++;
      if (reason) counts.dropped[reason] = (counts.dropped[reason] ?? 0) + 1;
      else counts.kept++;
      return !reason;
    });
  }
}
