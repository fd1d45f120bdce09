import { remember } from '../common/memory.ts';
import { mentions, oneLine } from '../common/text.ts';
import type { Versions, Workspace } from './codebase.ts';
import { type ErrorKind, kindOf } from './error-kinds.ts';
import { type Frame, framesIn, locate } from './frames.ts';
import type { Output } from './outputs.ts';

export interface Diagnostic {
  kind: ErrorKind;
  message: string;
  /** With a compiler's notes. */
  detail: string;
  /** The name or module that was not found. */
  subject?: string;
  compiler: boolean;
  /** Innermost first. */
  frames: Frame[];
  output: Output;
}

const COMPILER_LINE = new RegExp(
  [
    String.raw`^(?:vet: )?\S+\.go:\d+:\d+: (.+)`,
    String.raw`^\S+\.\w+:\d+(?::\d+)?:? (?:- )?(?:fatal )?(?:error|ERROR):? (.+)`,
    String.raw`^\[ERROR\] \S+\.\w+:\[\d+,\d+\] (.+)`,
    String.raw`^\S+\.\w+\(\d+,\d+\): error (.+)`,
    String.raw`^error(?:\[E\d+\])?: (.+)\n\s*--> `,
  ].join('|'),
  'gm',
);

function compilerDiagnostics(output: Output, frames: Frame[]): Diagnostic[] {
  const matches = [...output.text.matchAll(COMPILER_LINE)];
  return matches.map((match, index) => {
    const [detail = ''] = output.text
      .slice(match.index, matches[index + 1]?.index)
      .split(/\n\s*\n|\n(?=warning|\[INFO\]|FAIL)/);
    const symbol = /symbol:\s+\w+ (\w+)/.exec(detail)?.[1];
    const message = oneLine(`${match.slice(1).find(Boolean)}${symbol ? ` ${symbol}` : ''}`, 200);
    const within = frames.filter(({ offset }) => offset >= match.index && offset < match.index + detail.length);
    return { ...kindOf(message, true), message, detail, compiler: true, frames: within, output };
  });
}

/** An exception's own line, or the `error:` of a TAP block, whose class stands apart under `name:`. */
const EXCEPTION_LINE =
  /\b[A-Z]\w*(?:Error|Exception)(?: \[\w+\])?: .+|\bError(?: \[\w+\])?: .+|^error: (?:[|>]-?\n\s*)?(.+)|^panic: .+/gm;

/** What a runner says around the real error. */
const WRAPPER = /^error: 'test failed'|Failed to import test module/;

function stackOf(text: string, at: number, end: number, frames: Frame[]): Frame[] {
  const python = frames.filter(({ file }) => file.endsWith('.py'));
  const traceback = text.lastIndexOf('Traceback (most recent', at);
  if (traceback >= 0 && python.length > 0)
    return python.filter(({ offset }) => offset > traceback && offset < at).reverse();
  // pytest puts the message before and in the midst of its frames.
  if (python.length > 0) return python.toReversed();
  // Node puts the line that threw above the message.
  const above = frames.findLast(({ offset }) => offset < at && /^\S+:\d+\n.*\n\s*\^*\s*$/.test(text.slice(offset, at)));
  const below = frames.filter(({ offset }) => offset > at && offset < end);
  return above && !(below[0]?.file === above.file && below[0].line === above.line)
    ? [{ ...above, loading: text.startsWith('SyntaxError', at) }, ...below]
    : below;
}

function exceptions(output: Output, frames: Frame[], workspace: Workspace): Diagnostic[] {
  const { text, dir } = output;
  const matches = [...text.matchAll(EXCEPTION_LINE)].filter(([line]) => !WRAPPER.test(line));
  const found = matches.map((match, index): Diagnostic => {
    const type = match[1] && /^name: '(\w+)'/m.exec(text)?.[1];
    const message = oneLine(
      match[1] ? `${type ?? 'Error'}: ${match[1].replace(/^(['"`])(.*)\1$/, '$2')}` : match[0],
      300,
    );
    const importer = locate(workspace, dir, /imported from (\S+)/.exec(match[0])?.[1] ?? '/');
    const stack = stackOf(text, match.index, matches[index + 1]?.index ?? text.length, frames);
    const first: Frame[] = importer ? [{ ...importer, loading: true, offset: match.index }] : [];
    return {
      ...kindOf(message, false),
      message,
      detail: message,
      compiler: false,
      frames: [...first, ...stack],
      output,
    };
  });
  if (found.length > 0 || output.origin !== 'test') return found;
  // A hand-written harness may give nothing but the exception's message.
  return text.split('\n').flatMap((line): Diagnostic[] => {
    const message = oneLine(line.replace(/^\s*\w+: (["'])(.*)\1$/, '$2'), 300);
    const diagnosis = kindOf(message, false);
    return diagnosis.kind === 'other'
      ? []
      : [{ ...diagnosis, message, detail: message, compiler: false, frames, output }];
  });
}

/** An error that comes with no stack is placed by what it quotes: an import, or an expression in a changed file. */
function placed(diagnostic: Diagnostic, { submitted, reference, base }: Versions): Diagnostic {
  const { kind, subject, message, frames } = diagnostic;
  if (frames.length > 0 || kind === 'syntax' || kind === 'other') return diagnostic;
  const loading = kind === 'module' || kind === 'export';
  const quoted = (!loading && /([\w$.]+) is not (?:a |iterable|defined)/.exec(message)?.[1]) || subject;
  for (const code of quoted ? submitted.values() : []) {
    const changed = [reference, base].flatMap((version) => code.differences(version.get(code.repo) ?? code));
    for (const file of changed) {
      const line = loading
        ? code.outline(file)?.imports.find(({ name, module }) => name === quoted || module === quoted)?.line
        : code.lines(file).findIndex((text) => mentions(text, quoted ?? '')) + 1;
      if (line) return { ...diagnostic, frames: [{ repo: code.repo, file, line, test: false, loading, offset: 0 }] };
    }
  }
  return diagnostic;
}

/** The compiler's complaints in an output, or else its exceptions. */
export function diagnosticsIn(output: Output, versions: Versions): Diagnostic[] {
  return remember(output, 'diagnostics', () => {
    const frames = framesIn(output.text, versions.submitted, output.dir);
    const compiled = compilerDiagnostics(output, frames);
    if (compiled.length > 0) return compiled;
    return exceptions(output, frames, versions.submitted).map((one) => placed(one, versions));
  });
}
