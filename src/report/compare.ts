import { groupBy } from '../common/collections.ts';
import type { RunInstance } from '../instance/run.ts';
import { isScored, type Trial } from '../instance/trial.ts';
import { instanceRates, resolvedShare } from './figures.ts';
import { differenceInterval, type Interval, mean, signTest } from './statistics.ts';

export interface Flip {
  instance: string;
  baseline: number;
  candidate: number;
}

/** Two sets of trials, on the instances that both have scored. */
export interface PairedFigures {
  instances: number;
  /** Instances that only one of them has scored. They count nowhere here. */
  unpaired: number;
  baselinePassAt1: number | null;
  candidatePassAt1: number | null;
  /** The candidate's Pass@1 less the baseline's. */
  difference: number | null;
  interval: Interval | null;
  pValue: number | null;
  gained: Flip[];
  lost: Flip[];
}

export interface SideFigures extends PairedFigures {
  /** The joint Pass@1 to expect if solving each side alone were enough: the mean product of the sides' rates. */
  everySide: number | null;
}

const SAME_RATE = 1e-9;

export function pair(baseline: readonly Trial[], candidate: readonly Trial[]): PairedFigures {
  const [before, after] = [instanceRates(baseline), instanceRates(candidate)];
  const pairs = [...before].flatMap(([instance, { rate }]): Flip[] => {
    const other = after.get(instance);
    return other ? [{ instance, baseline: rate, candidate: other.rate }] : [];
  });
  const change = (flip: Flip): number => flip.candidate - flip.baseline;
  const gained = pairs.filter((flip) => change(flip) > SAME_RATE);
  const lost = pairs.filter((flip) => change(flip) < -SAME_RATE);
  return {
    instances: pairs.length,
    unpaired: before.size + after.size - 2 * pairs.length,
    baselinePassAt1: mean(pairs.map((flip) => flip.baseline)),
    candidatePassAt1: mean(pairs.map((flip) => flip.candidate)),
    difference: mean(pairs.map(change)),
    interval: differenceInterval(pairs.map(change)),
    pValue: pairs.length === 0 ? null : signTest(gained.length, lost.length),
    gained,
    lost,
  };
}

type Graded = Trial & { testSet?: number };

/** Like `pair`, but trials count only where the other has scored the same side, on the same tests. */
export function pairByTask(baseline: readonly Graded[], candidate: readonly Graded[]): PairedFigures {
  const task = (trial: Graded): string => `${trial.instance}/${trial.side ?? ''}/${trial.testSet ?? ''}`;
  const shared = (own: readonly Graded[], other: readonly Graded[]): Trial[] => {
    const tasks = new Set(other.filter(isScored).map(task));
    return own.filter((trial) => tasks.has(task(trial)));
  };
  const figures = pair(shared(baseline, candidate), shared(candidate, baseline));
  return { ...figures, unpaired: instanceRates([...baseline, ...candidate]).size - figures.instances };
}

/** One agent's joint trials as the baseline, and its single-side ones as the candidate. */
export function pairSides(
  joint: readonly Trial[],
  singleSide: readonly Trial[],
  instances: ReadonlyMap<string, RunInstance>,
): SideFigures {
  const jointRates = instanceRates(joint);
  const paired = singleSide.filter((trial) => isScored(trial) && jointRates.has(trial.instance));
  const products = [...groupBy(paired, (trial) => trial.instance)].map(([id, own]) => {
    const sides = [...groupBy(own, (trial) => trial.side).values()];
    if (sides.length !== instances.get(id)?.changed.length) return null;
    return sides.reduce((product, attempts) => product * resolvedShare(attempts), 1);
  });
  const complete = products.every((product) => product !== null);
  return { ...pair(joint, singleSide), everySide: complete ? mean(products) : null };
}
