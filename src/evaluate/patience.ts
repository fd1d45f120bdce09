import { groupBy } from '../common/collections.ts';
import { type Evaluation, type Patience, placeOf, type Scope, suiteOf } from '../instance/evaluation.ts';
import type { Manifest } from '../instance/manifest.ts';
import { secondsPerTest } from './suite.ts';

/** A runner that prints this, last of all, also takes $LOCKSTEP_ONLY. */
const SLOWEST = /^lockstep: the slowest test took (\d+(?:\.\d+)?) s\s*$/m;

export type Limits = 'quick' | 'whole';

/** What a suite's run with all patches says of how to run it with fewer. */
export interface Pace {
  /** Enough for a test that takes as long as it did there, on a machine several times slower. */
  quick: Patience;
  /** What a submission has. */
  whole: Patience;
  takesFiles: boolean;
}

export function slowestIn(log: string): number | undefined {
  const [, seconds] = SLOWEST.exec(log.slice(-200)) ?? [];
  return seconds === undefined ? undefined : Number(seconds);
}

export function pacesOf({ limits, environment, suites }: Manifest, reference: Evaluation): Map<string, Pace> {
  const test = Number(environment.env.LOCKSTEP_TEST_SECONDS) || secondsPerTest(limits.testSeconds);
  const load = Number(environment.env.LOCKSTEP_LOAD_SECONDS) || 2 * test;
  const whole = { test, load, idle: limits.testSeconds, suite: limits.testSeconds };
  return new Map(
    suites.map(({ name }) => {
      const { seconds = limits.testSeconds, log = '' } = reference.suites.find((suite) => suite.name === name) ?? {};
      const slowest = slowestIn(log);
      const forTest = Math.ceil(3 + (slowest === undefined ? 3 * seconds : 5 * slowest));
      const forLoad = Math.ceil(5 + 3 * seconds);
      const quick = {
        test: Math.min(test, forTest),
        load: Math.min(load, forLoad),
        // A runner that can end one test comes first.
        idle: Math.max(forTest, forLoad) + 3,
        suite: Math.min(whole.suite, Math.ceil(30 + 10 * seconds)),
      };
      return [name, { quick, whole, takesFiles: slowest !== undefined }];
    }),
  );
}

/** The suites of these tests, and only their files where the runner can be told. */
export function scopeFor(tests: readonly string[], paces: ReadonlyMap<string, Pace>, limits: Limits): Scope {
  const bySuite = groupBy(tests, suiteOf);
  return Object.fromEntries(
    [...paces].flatMap(([name, pace]) => {
      const own = bySuite.get(name);
      const only = pace.takesFiles ? [...new Set(own?.map(placeOf))].sort() : undefined;
      return own ? [[name, { patience: pace[limits], only }]] : [];
    }),
  );
}

export function everySuite(paces: ReadonlyMap<string, Pace>, limits: Limits): Scope {
  return Object.fromEntries([...paces].map(([name, pace]) => [name, { patience: pace[limits] }]));
}
