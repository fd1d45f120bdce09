import { InputError } from '../../instance/errors.ts';
import type { HostGrant } from '../../instance/instance.ts';

/** Decides what of the host a Compose file may reach, and remembers what it did. */
export class HostGuard {
  readonly reached: Set<string> = new Set();
  private readonly grant: HostGrant;

  constructor(grant: HostGrant) {
    this.grant = grant;
  }

  require(where: string, what: string): void {
    if (this.allows(`${where}: ${what}`)) return;
    const remedy = this.grant === false ? 'If you trust it, pass --allow-host-access.' : 'No patch may add that.';
    throw new InputError(`${where}: ${what} reaches outside the instance. ${remedy}`);
  }

  /** Those of the host's variables that these files name and may have. */
  variablesFor(texts: Iterable<string>): Record<string, string> {
    const words = new Set([...texts].flatMap((text) => text.match(/\w+/g) ?? []));
    return Object.fromEntries(
      Object.entries(process.env).flatMap(([name, value = '']) =>
        words.has(name) && this.allows(`$${name}`) ? [[name, value]] : [],
      ),
    );
  }

  private allows(reach: string): boolean {
    const allowed = typeof this.grant === 'boolean' ? this.grant : this.grant.includes(reach);
    if (allowed) this.reached.add(reach);
    return allowed;
  }
}
