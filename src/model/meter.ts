import type { Effort, ModelSettings, Usage } from '../instance/trial.ts';
import type { Cause } from './answer.ts';
import { addUsage, NO_USAGE } from './client.ts';
import { addCost, type Tariff } from './prices.ts';
import type { Reply } from './protocols/protocol.ts';

export interface ModelLimits {
  steps?: number | undefined;
  costUsd?: number | undefined;
  /** What was left of the run's cap when the trial began. */
  runCostUsd?: number | undefined;
}

/** Why the gateway ended an agent's turn. */
export type Halt = { reason: 'step-limit' | 'cost-limit' | 'run-cost-limit' } | { reason: 'provider'; problem: string };

export type Spending = Pick<Effort, 'usage' | 'costUsd'> & { steps: number };

/** Counts one trial's calls, and decides whether there may be another. */
export class Meter {
  /** Calls that were let through and have not ended. */
  readonly open = new Set<{ started: number }>();
  /** How the latest call failed, until an answer begins. */
  failure: { cause: Cause; problem: string } | undefined;
  /** How the latest call fell short, if it did. */
  shortfall: Reply['shortfall'];
  readonly #shortfalls = { refused: 0, 'cut-off': 0 };
  /** How many calls were sent with each set of settings, by its JSON. */
  readonly #sent = new Map<string, number>();
  #steps = 0;
  #usage: Usage | null = NO_USAGE;
  #costUsd: number | null;
  readonly #tariff: Tariff | undefined;
  readonly #limits: ModelLimits;

  constructor(tariff: Tariff | undefined, limits: ModelLimits) {
    this.#tariff = tariff;
    this.#limits = limits;
    this.#costUsd = tariff ? 0 : null;
  }

  get spending(): Spending {
    return { steps: this.#steps, usage: this.#usage, costUsd: this.#costUsd };
  }

  /** What is known of the calls beside their cost. */
  get conduct(): Pick<Effort, 'modelSettings' | 'refusals' | 'cutOffs'> {
    const [most] = [...this.#sent].sort((a, b) => b[1] - a[1]);
    const { refused: refusals, 'cut-off': cutOffs } = this.#shortfalls;
    return { ...(most && { modelSettings: JSON.parse(most[0]) }), refusals, cutOffs };
  }

  /** How long the oldest open call has been waited for. 0 when there is none. */
  get waitedSeconds(): number {
    const [oldest] = this.open;
    return oldest ? (performance.now() - oldest.started) / 1000 : 0;
  }

  /** Asked before a call and not after one, so that the agent can act on the last answer that was paid for. */
  limitReached(): Halt | undefined {
    const { steps = Infinity, costUsd = Infinity, runCostUsd = Infinity } = this.#limits;
    if (this.#steps + this.open.size >= steps) return { reason: 'step-limit' };
    if (this.#costUsd === null) {
      if (Math.min(costUsd, runCostUsd) === Infinity) return undefined;
      return { reason: 'provider', problem: 'A cost limit cannot be kept: the price or the token counts are unknown.' };
    }
    if (this.#costUsd >= costUsd) return { reason: 'cost-limit' };
    return this.#costUsd >= runCostUsd ? { reason: 'run-cost-limit' } : undefined;
  }

  noteShortfall(shortfall: Reply['shortfall']): void {
    this.shortfall = shortfall;
    if (shortfall) this.#shortfalls[shortfall]++;
  }

  /** Counts a call that was answered, and gives its cost. */
  count({ tokens, shortfall }: Reply, sent: ModelSettings): number | null {
    const key = JSON.stringify(sent);
    this.#sent.set(key, (this.#sent.get(key) ?? 0) + 1);
    this.noteShortfall(shortfall);
    const cost = tokens && this.#tariff ? addCost(0, this.#tariff(tokens)) : null;
    this.#steps++;
    this.#usage = addUsage(this.#usage, tokens);
    this.#costUsd = cost === null || this.#costUsd === null ? null : addCost(this.#costUsd, cost);
    return cost;
  }
}
