/** An agent's time limit. It can be put off by the time that a provider's failures cost. */
export class Clock {
  readonly #expire: () => void;
  #deadline: number;
  #creditedUntil = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(seconds: number, expire: () => void) {
    this.#expire = expire;
    this.#deadline = performance.now() + seconds * 1000;
    this.#wind();
  }

  /** Gives back `past` milliseconds that were lost, and `ahead` that will be. Calls that wait side by side count once. */
  credit(past: number, ahead: number): void {
    const now = performance.now();
    this.#deadline += Math.max(0, now + ahead - Math.max(now - past, this.#creditedUntil));
    this.#creditedUntil = Math.max(this.#creditedUntil, now + ahead);
    if (this.#timer) this.#wind();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #wind(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#expire, Math.min(this.#deadline - performance.now(), 2 ** 31 - 1));
  }
}
