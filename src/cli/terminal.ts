const HEARTBEAT_MS = 15_000;

/** Text from repositories and agents must not be able to drive the terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (char) => (char === '\r' ? '' : '\uFFFD'));
}

let statusText = '';
let heartbeat: NodeJS.Timeout | undefined;

function drawStatus(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text.slice(0, (process.stderr.columns || 80) - 1)}`);
}

function writeLine(stream: NodeJS.WriteStream, text: string): void {
  if (statusText) drawStatus('');
  stream.write(`${text}\n`);
  if (statusText) drawStatus(statusText);
}

/** A result, on standard output. */
export function print(text = ''): void {
  writeLine(process.stdout, printable(text));
}

export function printJson(value: unknown): void {
  writeLine(process.stdout, JSON.stringify(value, null, 2));
}

/** Progress or a warning, on standard error. */
export function note(text: string): void {
  writeLine(process.stderr, printable(text));
}

/** What is going on now: one redrawn line on a terminal, a line now and then in a log. Empty text clears it. */
export function status(text: string): void {
  if (text === '' && statusText === '') return;
  statusText = printable(text).replace(/\s+/g, ' ');
  drawStatus(statusText);
  if (process.stderr.isTTY || heartbeat) return;
  const beat = (): void => {
    if (statusText) note(`[${Math.round(process.uptime())} s] ${statusText}`);
  };
  heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
}

/** Lines up rows in columns. */
export function table(rows: readonly (readonly string[])[], indent = ''): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  }
  const line = (row: readonly string[]): string => row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join('  ');
  return rows.map((row) => `${indent}${line(row)}`.trimEnd()).join('\n');
}
