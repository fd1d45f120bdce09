import { randomId } from '../../store/files.ts';
import type { SharedStore } from '../../store/shared-store.ts';

/** What all workers have spent on one run. Each keeps one growing total, so the cap holds with no client connected. */
export class Ledger {
  private readonly store: SharedStore;
  private readonly folder: string;
  private readonly ownKey: string;
  private own = 0;
  private saved = 0;
  private others = 0;
  private syncing: Promise<void> = Promise.resolve();

  constructor(store: SharedStore, run: string) {
    this.store = store;
    this.folder = `spent/${run}`;
    this.ownKey = `${this.folder}/${randomId()}`;
  }

  get total(): number {
    return Math.round((this.own + this.others) * 1e9) / 1e9;
  }

  add(usd: number): void {
    this.own += usd;
  }

  /** Publishes this worker's total, and reads the others'. */
  sync(): Promise<void> {
    this.syncing = this.syncing.catch(() => {}).then(() => this.exchange());
    return this.syncing;
  }

  private async exchange(): Promise<void> {
    const { own } = this;
    if (own !== this.saved) await this.store.put(this.ownKey, Buffer.from(String(own)));
    this.saved = own;
    const keys = (await this.store.list(this.folder)).filter((key) => key !== this.ownKey);
    const totals = await Promise.all(keys.map(async (key) => Number((await this.store.get(key)) ?? 0)));
    this.others = totals.reduce((sum, total) => sum + total, 0);
  }
}
