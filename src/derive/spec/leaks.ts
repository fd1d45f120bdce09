import type { Outline } from '../../languages/shared/facts.ts';

export interface Parsed {
  file: string;
  text: string;
  outline: Outline;
}

/** What a document may not copy. */
export interface Secrets {
  modules: readonly Parsed[];
  tests: readonly Parsed[];
}

export interface Leak {
  file: string;
  /** Its first line. */
  text: string;
  /** The document's lines, counted from 0. */
  from: number;
  to: number;
}

/** Lines in a row that hold so many characters, spaces apart, are a copy and no coincidence. */
const LEAK_CHARACTERS = 60;
/** A first line that is so much longer than its signature holds the body too. */
const INLINE_BODY = 30;

function squeezed(line: string): string {
  return line.replace(/^[\s>]+/, '').replace(/\s+/g, '');
}

function codeLines({ text, outline }: Parsed): string[] {
  const characters = text.split('');
  for (const { start, end } of outline.comments) {
    for (let at = start; at < end; at++) if (characters[at] !== '\n') characters[at] = ' ';
  }
  const [bare, written] = [characters.join('').split('\n'), text.split('\n')];
  // A line may be copied with its comment or without, so both forms are kept, on one line.
  return bare.map((line, at) => (line.trim() ? `${squeezed(line)}\n${squeezed(written[at] ?? '')}` : ''));
}

/** The lines inside functions, less their signatures. */
function bodyLines(module: Parsed): string[] {
  const lines = codeLines(module);
  return module.outline.definitions.flatMap(({ parameters, line, endLine, signature }) => {
    const head = squeezed(signature);
    return lines.slice(line - 1, parameters ? endLine : 0).filter((forms, at) => {
      const [bare = ''] = forms.split('\n');
      return at === 0 ? bare.length > head.length + INLINE_BODY : !head.includes(bare.replace(/[:{,]$/, ''));
    });
  });
}

/** A document must name what the tests import, so those lines are no secret. */
function testLines(test: Parsed): string[] {
  const imports = new Set(test.outline.imports.map(({ line }) => line));
  return codeLines(test).filter((_, at) => !imports.has(at + 1));
}

/** Runs of lines that are all the library's or its tests'. */
export function leaksIn(document: string, { modules, tests }: Secrets): Leak[] {
  const origins = new Map<string, string>();
  const learn = (file: string, lines: string[]): void => {
    for (const form of lines.flatMap((forms) => forms.split('\n'))) origins.set(form, file);
  };
  for (const test of tests) learn(test.file, testLines(test));
  for (const module of modules) learn(module.file, bodyLines(module));

  const runs: (Leak & { size: number })[] = [];
  let run: (typeof runs)[number] | undefined;
  for (const [at, line] of document.split('\n').entries()) {
    const key = squeezed(line);
    // Blank lines, and those that only close a block, tell nothing.
    if (!/\w|^```/.test(key)) continue;
    const file = key.startsWith('```') ? undefined : origins.get(key);
    if (file === undefined) run = undefined;
    else if (run) Object.assign(run, { to: at, size: run.size + key.length });
    else {
      run = { file, text: line.replace(/^[\s>]+/, '').trim(), from: at, to: at, size: key.length };
      runs.push(run);
    }
  }
  return runs.flatMap(({ size, ...leak }) => (size >= LEAK_CHARACTERS ? leak : []));
}

export function withoutLeaks(document: string, secrets: Secrets): string {
  const lines = document.split('\n');
  for (const { from, to } of leaksIn(document, secrets).toReversed()) {
    lines.splice(from, to - from + 1, `${/^[\s>]*/.exec(lines[from] ?? '')?.[0]}...`);
  }
  return lines.join('\n');
}
