import { setMaxListeners } from 'node:events';
import { EXIT } from '../instance/errors.ts';
import { note } from './terminal.ts';

const controller = new AbortController();
setMaxListeners(0, controller.signal);

/** Aborted by Ctrl-C, once a command has called `stopGracefully`. */
export const interruption: AbortSignal = controller.signal;

let listening = false;
let outlivesTerminal = false;

/** From here on, closing the terminal stops nothing: someone may be at work in a turn, from another. */
export function outliveTerminal(): void {
  outlivesTerminal = true;
}

/** From here on, a first Ctrl-C aborts the signal so that work can clean up, and a second exits at once. */
export function stopGracefully(): AbortSignal {
  if (listening) return interruption;
  listening = true;
  let firstAt = 0;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      if (name === 'SIGHUP' && outlivesTerminal) return;
      // npm and tsx pass on the signal that the terminal already sent us.
      if (firstAt && Date.now() - firstAt > 500) process.exit(EXIT.interrupted);
      if (firstAt) return;
      firstAt = Date.now();
      note('Stopping and cleaning up. Press Ctrl-C again to leave at once.');
      controller.abort();
    });
  }
  return interruption;
}
