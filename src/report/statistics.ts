import { sum } from '../common/collections.ts';

/** The 97.5th percentile of the standard normal distribution. */
const Z = 1.959963984540054;

export interface Interval {
  low: number;
  high: number;
}

/** One instance's resolved share, and the number of scored attempts behind it. */
export interface InstanceRate {
  rate: number;
  attempts: number;
}

export function mean(values: readonly number[]): number | null {
  return values.length === 0 ? null : sum(values) / values.length;
}

function squaredDeviations(values: readonly number[]): number {
  const centre = mean(values) ?? 0;
  return sum(values.map((value) => (value - centre) ** 2));
}

function wilson(share: number, size: number): Interval {
  const weight = Z ** 2 / size;
  const centre = (share + weight / 2) / (1 + weight);
  const half = (Z * Math.sqrt((share * (1 - share) + weight / 4) / size)) / (1 + weight);
  return { low: share === 0 ? 0 : centre - half, high: share === 1 ? 1 : centre + half };
}

/**
 * How many independent trials the attempts are worth. Attempts at one instance tend to agree, so this lies between the
 * number of instances (they always agree) and the number of attempts (the instance makes no difference).
 */
function effectiveSize(rates: readonly InstanceRate[], share: number): number {
  const count = rates.length;
  if (count === 1 || share === 0 || share === 1) return count;
  const variance = squaredDeviations(rates.map(({ rate }) => rate)) / (count - 1) / count;
  const independent = count ** 2 / sum(rates.map(({ attempts }) => 1 / attempts));
  return Math.max(count, Math.min(independent, (share * (1 - share)) / variance));
}

/** Wilson's 95% interval for the mean rate, at the effective sample size. */
export function rateInterval(rates: readonly InstanceRate[]): Interval | null {
  const share = mean(rates.map(({ rate }) => rate));
  return share === null ? null : wilson(share, effectiveSize(rates, share));
}

/** The unbiased estimate 1 - C(attempts - resolved, k) / C(attempts, k). There is none from fewer than k attempts. */
export function passAtK(attempts: number, resolved: number, k: number): number | null {
  if (attempts < k) return null;
  if (attempts - resolved < k) return 1;
  let allFail = 1;
  for (let drawn = 0; drawn < k; drawn++) allFail *= (attempts - resolved - drawn) / (attempts - drawn);
  return 1 - allFail;
}

/**
 * A 95% interval for the mean of paired differences in [-1, 1]. One made-up win and one made-up loss keep it from
 * shrinking to a point when all instances agree. With one attempt each, this is Bonett and Price's interval.
 */
export function differenceInterval(differences: readonly number[]): Interval | null {
  if (differences.length === 0) return null;
  const padded = [...differences, 1, -1];
  const centre = sum(padded) / padded.length;
  const half = (Z * Math.sqrt(squaredDeviations(padded))) / padded.length;
  return { low: Math.max(-1, centre - half), high: Math.min(1, centre + half) };
}

/** The two-sided p-value of the exact sign test. With one attempt each, this is McNemar's exact test. */
export function signTest(wins: number, losses: number): number {
  const count = wins + losses;
  // In logarithms, since 2^-count underflows past about a thousand instances.
  let logChance = -count * Math.LN2;
  let tail = 0;
  for (let seen = 0; seen <= Math.min(wins, losses); seen++) {
    tail += Math.exp(logChance);
    logChance += Math.log((count - seen) / (seen + 1));
  }
  return Math.min(1, 2 * tail);
}
