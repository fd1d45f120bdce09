const SIGNALS = ['steps', 'repairs', 'lines', 'passRate'] as const;

export type Signal = (typeof SIGNALS)[number];
/** Of one instance, over all its trials. */
export type Signals = Record<Signal, number>;
/** They add up to 1. */
export type Weights = Record<Signal, number>;

export interface Thresholds {
  /** The least score that is kept at difficulty 0, and at difficulty 1. */
  easiest: number;
  hardest: number;
}

export const EQUAL_WEIGHTS: Weights = { steps: 0.25, repairs: 0.25, lines: 0.25, passRate: 0.25 };
export const DEFAULT_THRESHOLDS: Thresholds = { easiest: 0.9, hardest: 0.6 };

const FITTING = { rounds: 500, rate: 0.5, sharpness: 8, pull: 0.01 };

function bySignal(value: (signal: Signal) => number): Signals {
  return { steps: value('steps'), repairs: value('repairs'), lines: value('lines'), passRate: value('passRate') };
}

/** From 0 for the easiest instance to 1 for the hardest. Counts go by their logarithm, so one giant does not flatten the rest. */
export function normalise(instances: ReadonlyMap<string, Signals>): Map<string, Signals> {
  const all = [...instances.values()];
  const extreme = (pick: (a: number, b: number) => number): Signals =>
    bySignal((signal) => all.reduce((best, each) => pick(best, each[signal]), all[0]?.[signal] ?? 0));
  const [least, most] = [extreme(Math.min), extreme(Math.max)];
  const scaled = (signals: Signals, signal: Signal): number => {
    if (signal === 'passRate') return 1 - signals.passRate;
    const span = Math.log1p(most[signal]) - Math.log1p(least[signal]);
    return span > 0 ? (Math.log1p(signals[signal]) - Math.log1p(least[signal])) / span : 0;
  };
  return new Map([...instances].map(([id, signals]) => [id, bySignal((signal) => scaled(signals, signal))]));
}

export function difficultyOf(normalised: Signals, weights: Weights): number {
  return SIGNALS.reduce((sum, signal) => sum + weights[signal] * normalised[signal], 0);
}

export function thresholdAt(difficulty: number, { easiest, hardest }: Thresholds): number {
  return easiest + (hardest - easiest) * difficulty;
}

/** Bradley-Terry, by exponentiated gradient: weights stay positive, and near equal where the pairs say nothing. */
export function fitWeights(pairs: readonly { harder: Signals; easier: Signals }[]): Weights {
  const gaps = pairs.map(({ harder, easier }) => bySignal((signal) => harder[signal] - easier[signal]));
  let weights = EQUAL_WEIGHTS;
  for (let round = 0; round < FITTING.rounds && gaps.length > 0; round++) {
    const now = weights;
    const surprise = (gap: Signals): number => 1 / (1 + Math.exp(FITTING.sharpness * difficultyOf(gap, now)));
    const raised = bySignal((signal) => {
      const gradient = gaps.reduce((sum, gap) => sum + surprise(gap) * gap[signal], 0) / gaps.length;
      const pull = FITTING.pull * Math.log(now[signal] / EQUAL_WEIGHTS[signal]);
      return now[signal] * Math.exp(FITTING.rate * (gradient - pull));
    });
    const total = SIGNALS.reduce((sum, signal) => sum + raised[signal], 0);
    weights = bySignal((signal) => raised[signal] / total);
  }
  return weights;
}
