/** Makes any text one word of a POSIX shell command. */
export function quote(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export function commandLine(argv: readonly string[]): string {
  return argv.map(quote).join(' ');
}

/** As `quote`, except that `$NAME` and `${NAME}` expand. Nothing else does. */
export function quoteExpanding(text: string): string {
  const parts = text.split(/\$([A-Za-z_]\w*|\{[A-Za-z_]\w*\})/);
  return parts.map((part, index) => (index % 2 === 1 ? `"$${part}"` : quote(part))).join('');
}

/** The command with `text` on its standard input, whatever that holds. */
export function hereDocument(command: string, text: string): string {
  let end = 'END';
  while (text.includes(end)) end += '_';
  return `${command} <<'${end}'\n${text.replace(/\n$/, '')}\n${end}`;
}
