import { InfrastructureError } from '../instance/errors.ts';
import { addCost } from './prices.ts';

/** What a command that is not a run may spend on models, in US dollars. */
export class Allowance {
  readonly #cap: number;
  #spent: number | null = 0;

  constructor(cap: number) {
    this.#cap = cap;
  }

  get left(): number {
    return this.#spent === null ? 0 : Math.max(0, addCost(this.#cap, -this.#spent));
  }

  /** Null is a cost that is not known, after which no cap can be kept. */
  spend(usd: number | null): void {
    this.#spent = usd === null || this.#spent === null ? null : addCost(this.#spent, usd);
  }

  /** Before a call, so that every answer that was paid for is used. */
  check(): void {
    if (this.left > 0) return;
    const why =
      this.#spent === null
        ? '--max-cost cannot be kept: the provider gave no token counts.'
        : `$${this.#spent} is spent, of a cap of $${this.#cap}. The answers so far are kept: run it again to go on.`;
    throw new InfrastructureError(why, { lasting: true });
  }
}
