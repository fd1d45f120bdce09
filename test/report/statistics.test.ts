import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sum } from '../../src/common/collections.ts';
import { fairLimit } from '../../src/common/text.ts';
import { differenceInterval, passAtK, rateInterval, signTest } from '../../src/report/statistics.ts';

// The expected values come from statsmodels (proportion_confint, and OLS with cluster-robust errors), SciPy's
// binomtest and Python's math.comb.

const rates = (counts, attempts) => counts.map((resolved) => ({ rate: resolved / attempts, attempts }));
const ones = (count, length) => Array.from({ length }, (_, index) => Number(index < count));
const near = (low, high) => ({ low: expect.closeTo(low, 10), high: expect.closeTo(high, 10) });

describe('the interval of Pass@1', () => {
  it.each([
    [100, 171, 0.5098688246618315, 0.6559957259750999],
    [30, 55, 0.41522690241861226, 0.6697471974798342],
    [0, 10, 0, 0.27753279986288926],
    [10, 10, 0.7224672001371106, 1],
    [1, 1, 0.2065493143772374, 1],
  ])('is Wilson’s for %i of %i single attempts', (resolved, count, low, high) => {
    expect(rateInterval(rates(ones(resolved, count), 1))).toEqual(near(low, high));
  });

  it('rests on the cluster-robust variance when instances have several attempts', () => {
    expect(rateInterval(rates([5, 4, 0, 1, 3, 5, 0, 2], 5))).toEqual(near(0.2511495433156822, 0.7488504566843178));
  });

  it('is no narrower for attempts that only repeat each other', () => {
    const repeated = ones(30, 55).map((rate) => ({ rate, attempts: 8 }));
    expect(rateInterval(repeated)).toEqual(near(0.41522690241861226, 0.6697471974798342));
  });

  it('holds the estimate, and is never a point', () => {
    const instance = fc.integer({ min: 1, max: 8 }).chain((n) => fc.nat(n).map((c) => ({ rate: c / n, attempts: n })));
    fc.assert(
      fc.property(fc.array(instance, { minLength: 1 }), (all) => {
        const share = sum(all.map(({ rate }) => rate)) / all.length;
        const { low, high } = rateInterval(all);
        return 0 <= low && low <= share && share <= high && high <= 1 && low < high;
      }),
    );
  });
});

describe('pass@k', () => {
  it.each([
    [5, 2, 2, 0.7],
    [10, 3, 5, 0.9166666666666666],
    [200, 7, 100, 0.9929911172418123],
  ])('with %i attempts, %i resolved and k = %i', (attempts, resolved, k, expected) => {
    expect(passAtK(attempts, resolved, k)).toBeCloseTo(expected, 12);
  });

  it('is the share of all k-subsets of the attempts that hold a success', () => {
    fc.assert(
      fc.property(fc.array(fc.boolean(), { minLength: 1, maxLength: 8 }), fc.nat(7), (outcomes, pick) => {
        const k = 1 + (pick % outcomes.length);
        const subsets = Array.from({ length: 2 ** outcomes.length }, (_, bits) =>
          outcomes.filter((_, index) => bits & (1 << index)),
        ).filter((subset) => subset.length === k);
        const share = subsets.filter((subset) => subset.includes(true)).length / subsets.length;
        expect(passAtK(outcomes.length, outcomes.filter(Boolean).length, k)).toBeCloseTo(share, 12);
      }),
    );
  });

  it('has no estimate from too few attempts', () => {
    expect(passAtK(2, 2, 3)).toBeNull();
  });
});

describe('a paired difference', () => {
  it('gets Bonett and Price’s interval from single attempts', () => {
    expect(differenceInterval([...ones(7, 20), -1])).toEqual(near(0.013379823768343235, 0.5083593066664394));
    expect(differenceInterval(ones(0, 10))).toEqual(near(-0.2309839707249463, 0.2309839707249463));
  });

  it.each([
    [7, 1, 0.0703125],
    [5, 12, 0.143463134765625],
    [1100, 1000, 0.03072070786424249],
    [3, 3, 1],
    [0, 0, 1],
  ])('gets the exact p-value for %i wins and %i losses', (wins, losses, expected) => {
    expect(signTest(wins, losses)).toBeCloseTo(expected, 9);
  });
});

it('cuts texts no shorter than their budget demands', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(500)), fc.nat(2000), (lengths, budget) => {
      const limit = fairLimit(lengths, budget);
      const total = (cap) => sum(lengths.map((length) => Math.min(length, cap)));
      return total(limit) <= budget && (limit === Number.POSITIVE_INFINITY || total(limit + 1) > budget);
    }),
  );
});
