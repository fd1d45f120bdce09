import { languageFor } from '../languages/index.ts';
import type { Literal, Outline } from '../languages/shared/facts.ts';
import type { Syntax } from '../languages/shared/syntax.ts';
import { codeOnly } from './comments.ts';
import { outlineOf } from './outline.ts';
import { STRING } from './wording.ts';

/** A text file before and after a change. Undefined where it does not exist. */
export interface ChangedFile {
  repo: string;
  file: string;
  before: string | undefined;
  after: string | undefined;
}

/** A changed file, read. */
export interface Source extends ChangedFile {
  /** After the change, like all that follows. */
  text: string;
  /** With comments blanked out. */
  lines: string[];
  /** The numbers of the lines that the change wrote. One that was only moved or indented is not among them. */
  added: ReadonlySet<number>;
  /** Both are undefined where the language's syntax is unknown. */
  outline: Outline | undefined;
  syntax: Syntax | undefined;
  /** The strings and regular expressions that the change wrote, less the names of imported modules. */
  literals: (Literal & { isPattern?: boolean })[];
}

function addedLines(before: string, after: string): Set<number> {
  const left = new Map<string, number>();
  for (const line of before.split('\n')) left.set(line.trim(), (left.get(line.trim()) ?? 0) + 1);
  const added = new Set<number>();
  for (const [index, line] of after.split('\n').entries()) {
    const count = left.get(line.trim()) ?? 0;
    if (count > 0) left.set(line.trim(), count - 1);
    else added.add(index + 1);
  }
  return added;
}

function literalsOf(lines: readonly string[], outline: Outline | undefined): Source['literals'] {
  if (!outline) {
    return lines.flatMap((line, index) =>
      [...line.matchAll(STRING)].map((match) => ({ text: match[1] ?? match[2] ?? '', line: index + 1 })),
    );
  }
  const modules = new Set(outline.imports.map(({ module }) => module));
  const strings = outline.strings.filter(({ text }) => !modules.has(text) && !modules.has(`./${text}`));
  return [...strings, ...outline.patterns.map((pattern) => ({ ...pattern, isPattern: true }))];
}

/** Puts together again the strings that only wrap over several lines. */
function unwrapped(literals: Source['literals'], lines: readonly string[]): Source['literals'] {
  const whole: Source['literals'] = [];
  for (const [index, literal] of literals.entries()) {
    const [above = '', own = ''] = [lines[literal.line - 2], lines[literal.line - 1]];
    const follows = literals[index - 1]?.line === literal.line - 1;
    const start =
      follows && /["'`]\s*[+\\]?$/.test(above.trimEnd()) && /^\+?\s*f?["'`]/.test(own.trim()) && whole.pop();
    whole.push(start ? { ...start, text: start.text + literal.text } : literal);
  }
  return whole;
}

export async function sourceOf(change: ChangedFile): Promise<Source> {
  const { file, before = '', after: text = '' } = change;
  const outline = await outlineOf(file, text);
  const lines = codeOnly(file, text, outline).split('\n');
  const added = addedLines(before, text);
  const written = literalsOf(lines, outline).filter((literal) =>
    literal.text.split('\n').some((_, index) => added.has(literal.line + index)),
  );
  const literals = outline ? unwrapped(written, lines) : written;
  return { ...change, text, lines, added, outline, syntax: languageFor(file)?.syntax, literals };
}

/** The code that the change wrote, with each line's number. */
export function addedCode({ lines, added }: Source): [text: string, line: number][] {
  return [...added].map((line) => [lines[line - 1] ?? '', line]);
}
