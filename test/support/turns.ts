import { onTestFinished, vi } from 'vitest';
import { startLockstep } from './command.ts';

/** Starts a command that opens turns. `turn(n)` waits for the nth that it announces, from 0, and gives its id. */
export function startWithTurns(args, options) {
  const started = startLockstep([...args, '--agent', 'outside', '--json'], options);
  onTestFinished(() => {
    started.child.kill();
    return started.done;
  });
  const announced = () => [...started.output.stderr.matchAll(/--turn (\w+)\n/g)].map(([, id]) => id);
  const turn = async (n = 0) => {
    await until(() => announced().length > n || started.child.exitCode !== null);
    if (announced().length <= n) throw new Error(`No turn was opened:\n${started.output.stderr}`);
    return announced()[n];
  };
  return { ...started, turn };
}

export function until(condition) {
  return vi.waitUntil(condition, { timeout: 280_000, interval: 50 });
}
