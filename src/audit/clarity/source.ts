import { codeOnly } from '../../analysis/comments.ts';
import { outlineOf } from '../../analysis/outline.ts';
import type { Literal, Outline } from '../../languages/shared/facts.ts';
import type { FileChange } from '../material.ts';
import { STRING } from '../wording.ts';

/** A changed file, as it is after the change. */
export interface Source {
  repo: string;
  file: string;
  isNew: boolean;
  /** Its text before the change. */
  before: string;
  /** With comments blanked out. */
  lines: string[];
  /** Undefined for a language that cannot be parsed. */
  outline: Outline | undefined;
  /** The strings and regular expressions on lines that the change wrote, less the names of imported modules. */
  literals: Literal[];
}

function literalsOf(lines: string[], outline?: Outline): Literal[] {
  if (!outline) {
    return lines.flatMap((line, index) =>
      [...line.matchAll(STRING)].map((match) => ({ text: match[1] ?? match[2] ?? '', line: index + 1 })),
    );
  }
  const modules = new Set(outline.imports.map(({ module }) => module));
  return [...outline.strings.filter((string) => !modules.has(string.text)), ...outline.patterns];
}

export async function sourceOf({ repo, file, before, after = '' }: FileChange): Promise<Source> {
  const outline = await outlineOf(file, after);
  const lines = codeOnly(file, after, outline).split('\n');
  const [oldLines, newLines] = [new Set(before?.split('\n')), after.split('\n')];
  const isWritten = ({ text, line }: Literal): boolean =>
    newLines.slice(line - 1, line - 1 + text.split('\n').length).some((one) => !oldLines.has(one));
  const literals = literalsOf(lines, outline).filter(isWritten);
  return { repo, file, isNew: before === undefined, before: before ?? '', lines, outline, literals };
}

/** Something that a hidden test relies on and the reference introduces. */
export interface Reliance {
  kind: 'name' | 'message' | 'value' | 'route' | 'status' | 'module' | 'error';
  identifier: string;
  test: Source;
  line: number;
  origin: Source;
  /** How the task spells it, where it has only that other spelling. */
  nearly?: string;
}

/** What the agent is given. */
export interface Given {
  task: string;
  base: string;
  /** Only the lines around the changes are known of the base. */
  fragments: boolean;
}
