export interface Point {
  ok: boolean;
  number?: number;
  name: string;
  /** Has the dash of `ok 1 - name`, which tape leaves out. */
  dashed: boolean;
  /** SKIP or TODO. */
  skip: boolean;
  /** Has `# time=`, which node-tap puts on tests and never on assertions. */
  timed: boolean;
  /** Ends in `{`: its subtests follow it. */
  buffered: boolean;
}

export type Line =
  | { kind: 'point'; point: Point }
  | { kind: 'plan'; count: number }
  | { kind: 'header'; name: string }
  | { kind: 'comment' | 'bail'; text: string }
  | { kind: 'version' | 'open' | 'close' | 'other' };

const POINT = /^(not )?ok(?: (\d+))?(?= |$)( -(?= |$))? ?(.*)$/s;
const DIRECTIVE = /(?:^|\s)#\s{0,9}(?:(skip(?:ped|ping)?\b|todo\b|expected failure\b)|time=[\d.]+m?s\b)/i;

/** `text` has lost its indentation. */
export function readLine(text: string): Line {
  const point = POINT.exec(text);
  if (point) return { kind: 'point', point: readPoint(point) };
  const plan = /^1\.\.(\d+)\s*(?:#|$)/.exec(text);
  if (plan) return { kind: 'plan', count: Number(plan[1]) };
  const header = /^# Subtest(?:: (.*))?$/s.exec(text);
  if (header) return { kind: 'header', name: unescapeName(header[1] ?? '') };
  if (text.startsWith('#')) return { kind: 'comment', text: text.replace(/^# ?/, '') };
  if (/^bail out!/i.test(text)) return { kind: 'bail', text };
  if (/^TAP version \d+$/i.test(text)) return { kind: 'version' };
  return { kind: text === '{' ? 'open' : text === '}' ? 'close' : 'other' };
}

/** lab repeats a test's number before its name, which would move with every test added, and puts a directive first. */
function withoutNumber(text: string, number: string | undefined): string {
  const [, directive = '', repeated, name] = /^(# (?:SKIP|TODO) )?\((\d+)\) (.*)$/s.exec(text) ?? [];
  return repeated !== undefined && repeated === number ? `${name} ${directive}`.trimEnd() : text;
}

function readPoint([, not, number, dash, text = '']: RegExpExecArray): Point {
  const rest = dash === undefined ? withoutNumber(text, number) : text;
  const directive = DIRECTIVE.exec(rest);
  // A name can end in a brace too, so that is settled by the line that follows.
  return {
    ok: !not,
    number: number === undefined ? undefined : Number(number),
    name: unescapeName(rest.slice(0, directive?.index)),
    dashed: dash !== undefined,
    skip: directive?.[1] !== undefined,
    timed: directive !== null && directive[1] === undefined,
    buffered: rest.endsWith(' {') || rest === '{',
  };
}

function unescapeName(name: string): string {
  return name.replace(/\\([\\#])/g, '$1');
}
