import type { Definition, Outline } from '../languages/shared/facts.ts';
import type { SourceFile } from '../languages/shared/library.ts';
import { codeOnly, plainSyntaxOf } from './comments.ts';
import { functionAt } from './defines.ts';
import { STRING } from './wording.ts';

// What a text gives away of some code.

/** A line of code that a text should not copy. Imports and signatures are not among them: a task may have to quote those. */
export interface SecretLine {
  file: string;
  line: number;
  /** Without its comment. */
  text: string;
  shape: string;
  /** It may be copied with its comment, too. */
  fullShape: string;
  /** The function that it is in. */
  within: string | undefined;
  /** It computes or decides, and does not only declare or raise. */
  isLogic: boolean;
}

const LOGIC = /\b(return|if|for|while|match|yield|await)\b|[^=!<>]=[^=>]|\w\(/;
const DECLARES = /^\s*(throw|raise|@|#\[|(export\s+)?(type|interface)\b)|\brequire\(/;
/** Counted without spaces. A shorter line could be in a task by chance. */
const SHORTEST_NEW_LINE = 12;
/** Lines in a row that hold so many characters are a copy and no coincidence. */
const SHORTEST_RUN = 60;

/** The same after being indented again, or run through a formatter. */
export function shapeOf(code: string): string {
  return code.replace(/[\s;,]+/g, '').replace(/["`]/g, "'");
}

export function secretLinesOf({
  file,
  text,
  outline,
}: Omit<SourceFile, 'outline'> & { outline?: Outline }): SecretLine[] {
  const written = text.split('\n');
  const imports = new Set(outline?.imports.map(({ line }) => line));
  const isProgram = outline !== undefined || !plainSyntaxOf(file).isDeclarative;
  return codeOnly(file, text, outline)
    .split('\n')
    .flatMap((code, index): SecretLine | [] => {
      const [line, shape] = [index + 1, shapeOf(code)];
      if (!shape || imports.has(line)) return [];
      const head = shape.replace(/^export|[{:]$/g, '');
      const isDeclaredBy = (each: Definition): boolean =>
        each.kind === 'field' ||
        shapeOf(each.signature).includes(head) ||
        (each.parameters !== undefined && each.line === line && head.endsWith(shapeOf(each.signature)));
      const declared = outline?.definitions.findLast(
        (each) => each.line <= line && line <= each.endLine && isDeclaredBy(each),
      );
      if (declared && declared.kind !== 'field' && declared.kind !== 'variable') return [];
      const isLogic = isProgram && !declared && LOGIC.test(code.replace(STRING, "''")) && !DECLARES.test(code);
      const within = functionAt(outline, line)?.name;
      return { file, line, text: code, shape, fullShape: shapeOf(written[index] ?? ''), within, isLogic };
    });
}

/** Each once. The old code counts as one text, so that what was only wrapped anew is not taken for new. */
export function newSecretLinesOf(source: Parameters<typeof secretLinesOf>[0] & { before?: string }): SecretLine[] {
  const [old, seen] = [shapeOf(source.before ?? ''), new Set<string>()];
  return secretLinesOf(source).filter(
    ({ shape }) => shape.length >= SHORTEST_NEW_LINE && !old.includes(shape) && seen.size < seen.add(shape).size,
  );
}

/** Finds the secret of which a line of text is a copy, even as a quotation or in a diff. */
export function copyFinder(secrets: readonly SecretLine[]): (line: string) => SecretLine | undefined {
  const byShape = new Map(secrets.flatMap((each) => [[each.shape, each] as const, [each.fullShape, each] as const]));
  return (line) => byShape.get(shapeOf(line.replace(/^[\s>]*\+?/, '')));
}

/** What the description of a library may not copy. */
export interface Secrets {
  modules: readonly SourceFile[];
  tests: readonly SourceFile[];
}

export interface Leak {
  file: string;
  /** Its first line. */
  text: string;
  /** The document's lines, counted from 0. */
  from: number;
  to: number;
}

/** Runs of lines that are all from the library's functions or its tests. */
export function leaksIn(document: string, { modules, tests }: Secrets): Leak[] {
  const bodies = modules.flatMap(secretLinesOf).filter(({ within }) => within);
  const copied = copyFinder([...tests.flatMap(secretLinesOf), ...bodies]);
  const runs: (Leak & { size: number })[] = [];
  let run: (typeof runs)[number] | undefined;
  for (const [at, line] of document.split('\n').entries()) {
    // Blank lines, and those that only close a block, tell nothing.
    if (!/\w|```/.test(line)) continue;
    const [secret, size] = [line.includes('```') ? undefined : copied(line), line.replace(/[\s>]/g, '').length];
    if (!secret) run = undefined;
    else if (run) Object.assign(run, { to: at, size: run.size + size });
    else {
      run = { file: secret.file, text: line.replace(/^[\s>]+/, '').trim(), from: at, to: at, size };
      runs.push(run);
    }
  }
  return runs.flatMap(({ size, ...leak }) => (size >= SHORTEST_RUN ? leak : []));
}

export function withoutLeaks(document: string, secrets: Secrets): string {
  const lines = document.split('\n');
  for (const { from, to } of leaksIn(document, secrets).toReversed()) {
    lines.splice(from, to - from + 1, `${/^[\s>]*/.exec(lines[from] ?? '')?.[0]}...`);
  }
  return lines.join('\n');
}
