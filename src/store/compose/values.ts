const REFERENCE = /\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?:(:?[-?+])((?:[^{}]|\{[^{}]*\})*))?\})/g;
const SECONDS: Record<string, number> = { us: 1e-6, µs: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600 };

/** Compose's `$NAME`, `${NAME:-default}` and `$$`. `unset` gives the value of a variable that has none, or throws. */
export function interpolate(
  text: string,
  known: Record<string, string | undefined>,
  unset: (name: string) => string,
): string {
  return text.replace(REFERENCE, (whole, bare?: string, braced?: string, operator?: string, operand = '') => {
    const name = bare ?? braced;
    if (name === undefined) return whole.slice(1);
    const value = Object.hasOwn(known, name) ? known[name] : undefined;
    const isSet = operator?.startsWith(':') ? Boolean(value) : value !== undefined;
    if (operator?.endsWith('+')) return isSet ? interpolate(operand, known, unset) : '';
    if (isSet) return value ?? '';
    return operator?.endsWith('-') ? interpolate(operand, known, unset) : unset(name);
  });
}

/** Quotes group words, a backslash escapes, and nothing else is special. */
export function splitCommand(command: string): string[] {
  const words = command.match(/(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs) ?? [];
  const unquote = (_: string, escaped?: string, single?: string, double?: string): string =>
    escaped ?? single ?? double?.replace(/\\(.)/gs, '$1') ?? '';
  return words.map((word) => word.replace(/\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs, unquote));
}

/** `1m30s` in seconds, or undefined if it is no duration. */
export function parseDuration(text: string): number | undefined {
  if (!/^(0|(\d+(\.\d+)?(us|µs|ms|s|m|h))+)$/.test(text)) return undefined;
  const parts = [...text.matchAll(/([\d.]+)([a-zµ]+)/g)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (SECONDS[unit] ?? 0), 0);
}
