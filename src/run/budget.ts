import type { Trial } from '../instance/trial.ts';

/** All that a trial has cost, with the turns that were begun and not finished. */
export function spentOn({ costUsd, abandonedCostUsd }: Pick<Trial, 'costUsd' | 'abandonedCostUsd'>): number {
  return (costUsd ?? 0) + (abandonedCostUsd ?? 0);
}

/** What a run has spent, also before it was resumed, against its cap. */
export class Budget {
  readonly #cap: number | undefined;
  readonly #byTrial = new Map<string, number>();
  #spent = 0;

  constructor(cap: number | undefined, trials: readonly Trial[]) {
    this.#cap = cap;
    for (const trial of trials) this.note(trial);
  }

  get spent(): number {
    return Math.round(this.#spent * 1e9) / 1e9;
  }

  get left(): number | undefined {
    return this.#cap === undefined ? undefined : Math.max(0, this.#cap - this.spent);
  }

  get isSpent(): boolean {
    return this.left === 0;
  }

  note(trial: Trial): void {
    this.#spent += spentOn(trial) - (this.#byTrial.get(trial.id) ?? 0);
    this.#byTrial.set(trial.id, spentOn(trial));
  }
}
