import { looseToml, tableAt, textOf } from '../../shared/loose.ts';
import { type Module, textIn } from '../../shared/modules.ts';
import type { Toolchain } from '../../shared/toolchain.ts';
import { manifestOf, rootOf } from './crates.ts';

/** The first that reads the lock files which the resolver writes. */
const OLDEST = 53;
/** Old crates stay compatible with new compilers, but not for ever. This is about a year. */
const TOLERATED = 8;
const RELEASE_1_1 = Date.UTC(2015, 5, 25);
const SIX_WEEKS = 42 * 24 * 3600 * 1000;

export function rustMinorAt(date: Date): number {
  return Math.max(OLDEST, 1 + Math.floor((date.getTime() - RELEASE_1_1) / SIX_WEEKS));
}

function channelOf(crate: Module): string {
  const files = ['rust-toolchain', 'rust-toolchain.toml'];
  const text = files.map((file) => textIn(rootOf(crate), file) || crate.repo.head.text(file)).find(Boolean) ?? '';
  return textOf(tableAt(looseToml(text), 'toolchain').channel) ?? text.trim();
}

export function wantsNightly(crate: Module): boolean {
  return channelOf(crate).startsWith('nightly');
}

function minimumOf(crate: Module): number {
  const shared = tableAt(manifestOf(rootOf(crate)), 'workspace', 'package');
  const asked = [tableAt(manifestOf(crate), 'package')['rust-version'], shared['rust-version'], channelOf(crate)];
  return Math.max(...asked.map((version) => Number(/^1\.(\d+)/.exec(textOf(version) ?? '')?.[1] ?? 0)));
}

/** No older one will do: third-party crates of the date may need the newest compiler of the date. */
export function rustFor(crates: readonly Module[], date: Date): { image: string; toolchain: Toolchain } {
  const minor = Math.max(rustMinorAt(date), ...crates.map(minimumOf));
  const accepted = Array.from({ length: TOLERATED + 1 }, (_, index) => minor + index);
  return {
    image: `rust:1.${minor}`,
    toolchain: {
      name: 'rust',
      command: 'cargo',
      // In a subshell, lest the shell remember this cargo once the wrapper is there.
      fits: `(cargo --version) && rustc --version | grep -E '^rustc 1\\.(${accepted.join('|')})\\.'`,
      conda: [...accepted.slice(0, 4), minor - 1].map((each) => `rust=1.${each}`),
    },
  };
}
