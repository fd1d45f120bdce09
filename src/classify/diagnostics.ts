import { remember } from '../common/memory.ts';
import { mentions, oneLine } from '../common/text.ts';
import { allLanguages, languageFor } from '../languages/index.ts';
import type { ErrorKind, Kinds, Named, Runtime } from '../languages/shared/diagnostics.ts';
import type { Versions, Workspace } from './codebase.ts';
import { type Frame, framesIn, locate } from './frames.ts';
import type { Output } from './outputs.ts';
import { allRuntimes, anyOf, runtimeOf } from './runtimes.ts';

export interface Diagnostic extends Named {
  kind: ErrorKind;
  message: string;
  /** The message, with those of a compiler's notes that are its own words. */
  words: string;
  /** All that was printed of it. */
  detail: string;
  compiler: boolean;
  /** Of what was thrown, where that is known. */
  runtime?: Runtime;
  /** Innermost first. */
  frames: Frame[];
  output: Output;
}

export const isAssertion = (message: string): boolean => message.startsWith('Assertion');

function kindOf(words: string, kinds: Kinds = []): Named & { kind: ErrorKind } {
  for (const [kind, pattern] of isAssertion(words) ? [] : kinds) {
    const match = pattern.exec(words);
    if (match) return { kind, ...match.groups };
  }
  return { kind: 'other' };
}

/** `file:line: error: message` and `file(line,column): error message`, as most compilers write it. */
const USUAL_COMPLAINT = /^\S+\.\w+(?::\d+(?::\d+)?:?|\(\d+,\d+\):) (?:- )?(?:fatal )?(?:error|ERROR):? (.+)/;

function complaints(output: Output, all: Frame[]): Diagnostic[] {
  const own = allLanguages().map(({ diagnostics }) => diagnostics?.compiler?.complaint);
  const matches = [...output.text.matchAll(anyOf([...own, USUAL_COMPLAINT]))];
  return matches.map((match, index) => {
    const [detail = ''] = output.text
      .slice(match.index, matches[index + 1]?.index)
      .split(/\n\s*\n|\n(?=warning|\[INFO\]|FAIL)/);
    const frames = all.filter(({ offset }) => offset >= match.index && offset < match.index + detail.length);
    const { notes, kinds } = languageFor(frames[0]?.file ?? '')?.diagnostics?.compiler ?? {};
    const said = oneLine(match.slice(1).find(Boolean) ?? '', 200);
    const words = [said, ...((notes && detail.match(anyOf([notes]))) ?? [])].join('\n');
    const found = kindOf(words, kinds);
    const message = found.subject && !said.includes(found.subject) ? `${said} ${found.subject}` : said;
    return { ...found, message, words, detail, compiler: true, frames, output };
  });
}

/** Reads a message as the runtime of the nearest frame does. Where no frame is in source code, it may be anyone's. */
function thrown(output: Output, message: string, frames: Frame[], at: number): Diagnostic {
  const nearest = frames.toSorted((a, b) => Math.abs(a.offset - at) - Math.abs(b.offset - at));
  const seen = nearest.flatMap(({ file }) => runtimeOf(file) ?? []);
  const possible = new Set([...seen, ...(frames.every(({ test }) => test) ? allRuntimes() : [])]);
  const runtime = [...possible].find(({ kinds }) => kindOf(message, kinds).kind !== 'other') ?? seen[0];
  const texts = { message, words: message, detail: message };
  return { ...kindOf(message, runtime?.kinds), ...texts, compiler: false, runtime, frames, output };
}

/** An exception's own line, or the `error:` of a TAP block, whose class stands apart under `name:`. */
const USUAL_EXCEPTION = /\b(?:[A-Z]\w*)?(?:Error|(?<=\w)Exception)(?: \[\w+\])?: .+|^error: (?:[|>]-?\n\s*)?(.+)/;

function exceptions(output: Output, frames: Frame[], workspace: Workspace): Diagnostic[] {
  const { text, dir } = output;
  const runtimes = allRuntimes();
  const matches = [...text.matchAll(anyOf([USUAL_EXCEPTION, ...runtimes.map((one) => one.thrown)]))].filter(
    ([line]) => !runtimes.some(({ wrapper }) => wrapper?.test(line)),
  );
  const found = matches.map(({ 0: line, 1: bare, index: start }, index): Diagnostic => {
    const type = /^name: '(\w+)'/m.exec(text)?.[1] ?? 'Error';
    const message = oneLine(bare ? `${type}: ${bare.replace(/^(['"`])(.*)\1$/, '$2')}` : line, 300);
    const diagnostic = thrown(output, message, frames, start);
    const { runtime } = diagnostic;
    const end = matches[index + 1]?.index ?? text.length;
    const own = frames.filter(({ file }) => runtimeOf(file) === runtime);
    const stack =
      runtime?.stack?.({ text, start, end }, own) ?? frames.filter(({ offset }) => offset > start && offset < end);
    const importer = locate(workspace, dir, runtime?.importer?.exec(line)?.[1] ?? '/');
    return { ...diagnostic, frames: importer ? [{ ...importer, loading: true, offset: start }, ...stack] : stack };
  });
  if (found.length > 0 || output.origin !== 'test') return found;
  // A hand-written harness may give nothing but the exception's message.
  return text
    .split('\n')
    .map((line) => thrown(output, oneLine(line.replace(/^\s*\w+: (["'])(.*)\1$/, '$2'), 300), frames, 0))
    .filter(({ kind }) => kind !== 'other');
}

/** An error that comes with no stack is placed by what it quotes: an import, or an expression in a changed file. */
function placed(diagnostic: Diagnostic, { submitted, reference, base }: Versions): Diagnostic {
  const { kind, subject, quoted = subject, frames } = diagnostic;
  if (frames.length > 0 || !quoted) return diagnostic;
  const loading = kind === 'module' || kind === 'export';
  for (const code of submitted.values()) {
    const changed = [reference, base].flatMap((version) => code.differences(version.get(code.repo) ?? code));
    for (const file of changed) {
      const line = loading
        ? code.outline(file)?.imports.find(({ name, module }) => name === quoted || module === quoted)?.line
        : code.lines(file).findIndex((text) => mentions(text, quoted)) + 1;
      if (line) return { ...diagnostic, frames: [{ repo: code.repo, file, line, test: false, loading, offset: 0 }] };
    }
  }
  return diagnostic;
}

/** The compiler's complaints in an output, or else its exceptions. */
export function diagnosticsIn(output: Output, versions: Versions): Diagnostic[] {
  return remember(output, 'diagnostics', () => {
    const frames = framesIn(output.text, versions.submitted, output.dir);
    const compiled = complaints(output, frames);
    if (compiled.length > 0) return compiled;
    return exceptions(output, frames, versions.submitted).map((one) => placed(one, versions));
  });
}
