import { groupBy, sum } from '../common/collections.ts';
import { isScored, type ModelSettings, type Trial } from '../instance/trial.ts';

export interface Shortfalls {
  calls: number;
  /** That had at least one. */
  trials: number;
}

/** Of the scored trials whose model calls were recorded. The counts are null where there is none. */
export interface ModelUse {
  /** Each set of settings that trials were run with, the most common first. */
  modelSettings: (ModelSettings & { trials: number })[];
  refusals: Shortfalls | null;
  cutOffs: Shortfalls | null;
}

export function modelUseOf(trials: readonly Trial[]): ModelUse {
  const scored = trials.filter(isScored);
  const shortfalls = (key: 'refusals' | 'cutOffs'): Shortfalls | null => {
    const counts = scored.flatMap((trial) => trial[key] ?? []);
    return counts.length === 0 ? null : { calls: sum(counts), trials: counts.filter((count) => count > 0).length };
  };
  const settings = groupBy(
    scored.flatMap((trial) => trial.modelSettings ?? []),
    describeSettings,
  );
  return {
    modelSettings: [...settings.values()]
      .map((same) => ({ ...same[0], trials: same.length }))
      .sort((a, b) => b.trials - a.trials),
    refusals: shortfalls('refusals'),
    cutOffs: shortfalls('cutOffs'),
  };
}

export function describeSettings({ reasoningEffort, temperature, maxOutputTokens }: ModelSettings): string {
  const named = { 'reasoning effort': reasoningEffort, temperature, 'output limit': maxOutputTokens };
  const set = Object.entries(named).flatMap(([name, value]) => (value === undefined ? [] : `${name} ${value}`));
  return set.join(', ') || 'the provider’s defaults';
}
