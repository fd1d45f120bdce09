import { type Module, textIn } from '../../shared/modules.ts';
import type { Toolchain } from '../../shared/toolchain.ts';

/** The first with all that linking uses: -modfile, GOMODCACHE, and modules by default. */
const OLDEST = 16;
/** A release is supported for as long as two more take to come out. */
const TOLERATED = 2;

/** Go 1.16 came out in February 2021, and another has every six months since. */
export function goMinorAt(date: Date): number {
  const months = (date.getUTCFullYear() - 2021) * 12 + date.getUTCMonth() - 2;
  return Math.max(OLDEST, 16 + Math.floor(months / 6));
}

export function goFor(modules: readonly Module[], date: Date): { image: string; toolchain: Toolchain } {
  const asked = modules.map((module) => Number(/^go\s+1\.(\d+)/m.exec(textIn(module, 'go.mod'))?.[1] ?? 0));
  const minor = Math.max(goMinorAt(date), ...asked);
  const oldest = Math.max(OLDEST, minor - 1, ...asked);
  const accepted = Array.from({ length: minor + TOLERATED - oldest + 1 }, (_, index) => oldest + index);
  const choices = [minor, ...accepted.filter((each) => each !== minor)];
  return {
    image: `golang:1.${minor}`,
    toolchain: {
      name: 'go',
      command: 'go',
      fits: `go version | grep -E ' go1\\.(${accepted.join('|')})[^0-9]'`,
      conda: choices.map((each) => `go-nocgo=1.${each}`),
    },
  };
}
