import type { Terminal, WindowSize } from '../attempt/shell.ts';

export const NO_TERMINAL = 'The image has no `script`, so there is no prompt and no line editing.';

/** Undefined when the user is not at one. */
export function userTerminal(): Terminal | undefined {
  const { stdin, stdout } = process;
  if (!stdin.isTTY || !stdout.isTTY) return undefined;
  return { rows: stdout.rows, columns: stdout.columns, type: process.env.TERM ?? 'xterm' };
}

/** Gives standard input to a shell, key by key if that has a terminal, until the function that it returns is called. */
export function takeKeyboard(raw: boolean, onResize: (size: WindowSize) => void): () => void {
  const { stdin, stdout } = process;
  const resize = (): void => onResize({ rows: stdout.rows, columns: stdout.columns });
  if (raw) stdin.setRawMode(true);
  if (raw) stdout.on('resize', resize);
  return () => {
    stdout.off('resize', resize);
    if (raw) stdin.setRawMode(false);
    stdin.destroy();
  };
}
