import { spawnSync } from 'node:child_process';
import { describe, inject } from 'vitest';

export const hasDocker = inject('dockerHost') !== undefined;
export const hasBubblewrap = inject('bubblewrap');

/** Debian with Node, git and python3. */
export const IMAGE = inject('image');

/** The sandboxes that isolate on this machine. */
export const SANDBOXES = [...(hasDocker ? ['docker'] : []), ...(hasBubblewrap ? ['local'] : [])];

/** A suite for each isolating sandbox, skipped where the machine lacks it. */
export function inEachSandbox(title, body) {
  for (const kind of ['docker', 'local']) {
    describe.skipIf(!SANDBOXES.includes(kind))(title.replace('%s', kind), () => body(kind));
  }
}

/** For `skipIf`. A skip is said aloud, and is a failure in CI. */
export function lacks(...programs) {
  const missing = programs.filter((name) => spawnSync('sh', ['-c', 'command -v "$0"', name]).status !== 0);
  if (missing.length === 0) return false;
  if (process.env.LOCKSTEP_TEST_ALL) throw new Error(`These tests need ${missing.join(', ')}`);
  console.warn(`SKIPPED tests that need ${missing.join(', ')}`);
  return true;
}
