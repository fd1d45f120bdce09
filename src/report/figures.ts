import { groupBy, sum } from '../common/collections.ts';
import { FAILURE_MODES, type FailureMode } from '../instance/failure.ts';
import { isScored, type Trial } from '../instance/trial.ts';
import { passAt1 } from '../run/summary.ts';
import { type InstanceRate, type Interval, mean, passAtK, rateInterval } from './statistics.ts';

export const REPORTED_MODES = [...FAILURE_MODES, 'unclassified'] as const;
export type ReportedMode = FailureMode | 'unclassified';

/** A mean over the scored trials that state the value, and how many do. */
export interface KnownMean {
  mean: number | null;
  known: number;
}

/** What a set of one agent's trials comes to. Rates are shares of 1, and null where nothing was scored. */
export interface Figures {
  /** Those with a scored attempt. */
  instances: number;
  trials: number;
  scored: number;
  resolved: number;
  errors: number;
  pending: number;
  passAt1: number | null;
  interval: Interval | null;
  /** Each over the `instances` that have at least k scored attempts. */
  passAtK: { k: number; value: number; instances: number }[];
  meanScore: number | null;
  inputTokens: KnownMean;
  outputTokens: KnownMean;
  steps: KnownMean;
  costUsd: KnownMean;
  /** Shares are of the unresolved trials. */
  failureModes: { mode: ReportedMode; count: number; share: number }[];
}

function isResolved(trial: Trial): boolean {
  return trial.status === 'resolved';
}

/** By instance, the scored attempts at each of its tasks: the joint one, or one for each side. */
function tasksByInstance(trials: readonly Trial[]): Map<string, Trial[][]> {
  const byInstance = groupBy(trials.filter(isScored), (trial) => trial.instance);
  return new Map([...byInstance].map(([id, own]) => [id, [...groupBy(own, (trial) => trial.side).values()]]));
}

export function resolvedShare(attempts: readonly Trial[]): number {
  return attempts.filter(isResolved).length / attempts.length;
}

/** By instance, for those with a scored attempt. */
export function instanceRates(trials: readonly Trial[]): Map<string, InstanceRate> {
  const byInstance = groupBy(trials.filter(isScored), (trial) => trial.instance);
  return new Map([...byInstance].map(([id, own]) => [id, { rate: resolvedShare(own), attempts: own.length }]));
}

function known(values: readonly (number | null | undefined)[]): number[] {
  return values.filter((value) => typeof value === 'number');
}

/** Every k up to 10, then round ones, then the largest. */
function reportedKs(largest: number): number[] {
  return Array.from({ length: largest }, (_, index) => index + 1).filter(
    (k) => k <= 10 || k === largest || [16, 20, 25, 32, 50, 64, 100].includes(k),
  );
}

function passAtEachK(instances: readonly Trial[][][]): Figures['passAtK'] {
  const fewest = (tasks: Trial[][]): number => Math.min(...tasks.map((attempts) => attempts.length));
  const largest = instances.reduce((most, tasks) => Math.max(most, fewest(tasks)), 0);
  return reportedKs(largest).map((k) => {
    const estimate = (attempts: Trial[]): number | null =>
      passAtK(attempts.length, attempts.filter(isResolved).length, k);
    const values = known(instances.map((tasks) => (fewest(tasks) < k ? null : mean(known(tasks.map(estimate))))));
    return { k, value: sum(values) / values.length, instances: values.length };
  });
}

function failureModes(trials: readonly Trial[]): Figures['failureModes'] {
  const unresolved = trials.filter((trial) => trial.status === 'unresolved');
  const byMode = groupBy(unresolved, (trial): ReportedMode => trial.failure?.mode ?? 'unclassified');
  return REPORTED_MODES.flatMap((mode) => {
    const count = byMode.get(mode)?.length ?? 0;
    return count > 0 ? [{ mode, count, share: count / unresolved.length }] : [];
  });
}

export function figuresOf(trials: readonly Trial[]): Figures {
  const scored = trials.filter(isScored);
  const instances = [...tasksByInstance(trials).values()];
  const rates = [...instanceRates(trials).values()];
  const meanScore = (attempts: Trial[]): number | null => mean(known(attempts.map((trial) => trial.score)));
  const knownMean = (read: (trial: Trial) => number | null | undefined): KnownMean => {
    const values = known(scored.map(read));
    return { mean: mean(values), known: values.length };
  };
  return {
    instances: instances.length,
    trials: trials.length,
    scored: scored.length,
    resolved: scored.filter(isResolved).length,
    errors: trials.filter((trial) => trial.status === 'error').length,
    pending: trials.filter((trial) => trial.status === 'pending').length,
    passAt1: passAt1(trials),
    interval: rateInterval(rates),
    passAtK: passAtEachK(instances),
    meanScore: mean(known(instances.map((tasks) => meanScore(tasks.flat())))),
    inputTokens: knownMean((trial) => trial.usage?.inputTokens),
    outputTokens: knownMean((trial) => trial.usage?.outputTokens),
    steps: knownMean((trial) => trial.steps),
    costUsd: knownMean((trial) => trial.costUsd),
    failureModes: failureModes(trials),
  };
}
