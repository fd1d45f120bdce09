import { groupBy } from '../common/collections.ts';
import { isScored, type Trial } from '../instance/trial.ts';
import type { ReportInstance } from './results.ts';
import { mean } from './statistics.ts';

/** NL2Repo-Bench's bound for an agent that gives up too soon. */
export const EARLY_STEPS = 100;

export interface WholeRepositoryFigures {
  /** Of the scored trials on `generation` and `port` instances whose steps are known. Null where there is none. */
  stoppedEarly: { count: number; trials: number } | null;
  /** The mean score after each round, from the first draft on. Empty for an agent that has no rounds. */
  roundScores: number[];
}

export function wholeRepositoryFigures(
  trials: readonly Trial[],
  instances: ReadonlyMap<string, Pick<ReportInstance, 'kind'>>,
): WholeRepositoryFigures {
  const scored = trials.filter(isScored);
  const counted = scored.filter(
    ({ instance, steps }) => steps !== null && ['generation', 'port'].includes(instances.get(instance)?.kind ?? ''),
  );
  const early = counted.filter(
    ({ status, stopReason, steps }) =>
      status === 'unresolved' && stopReason === 'finished' && (steps ?? 0) < EARLY_STEPS,
  );
  return {
    stoppedEarly: counted.length > 0 ? { count: early.length, trials: counted.length } : null,
    roundScores: roundScoresOf(scored),
  };
}

/** A trial that ended sooner keeps its last score, so every round is a mean over the same instances. */
function roundScoresOf(trials: readonly Trial[]): number[] {
  const byInstance = [...groupBy(trials, (trial) => trial.instance).values()];
  const length = trials.reduce((most, { rounds }) => Math.max(most, rounds?.length ?? 0), 0);
  return Array.from({ length }, (_, round) => {
    const scoreOf = ({ rounds, score }: Trial): number => rounds?.[round] ?? score ?? 0;
    return mean(byInstance.map((own) => mean(own.map(scoreOf)) ?? 0)) ?? 0;
  });
}
