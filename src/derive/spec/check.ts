import type { Definition } from '../../syntax/facts.ts';
import type { Inventory, Module } from './inventory.ts';

export interface Finding {
  /** `missing-import` is a name that the tests import, and `missing` any other of the inventory. */
  kind: 'missing-import' | 'missing' | 'misstated' | 'leak';
  /** The file or module that it is about. */
  where: string;
  message: string;
}

/** So many lines in a row, of so many characters in all, are a copy and no coincidence. */
const LEAK = { lines: 3, characters: 60 };
const RECEIVERS = ['self', 'cls', 'this'];

/** What a document misses or misstates, and what it copies from the source. */
export function checkDocument(document: string, inventory: Inventory): Finding[] {
  return [
    ...missingImports(document, inventory),
    ...missingDefinitions(document, inventory.modules),
    ...misstatements(document, inventory.modules),
    ...leaksIn(document, inventory.modules).map(({ file, text }): Finding => {
      return { kind: 'leak', where: file, message: `it copies the source of ${file}, from "${text}"` };
    }),
  ];
}

function mentionsOf(document: string): (name: string) => boolean {
  const words = new Set(document.match(/[\p{L}\p{N}_$]+/gu));
  return (name) => (/^[\p{L}\p{N}_$]+$/u.test(name) ? words.has(name) : document.includes(name));
}

function missingImports(document: string, { imported }: Inventory): Finding[] {
  const mentions = mentionsOf(document);
  return [...imported].flatMap(([where, names]) =>
    [where, ...names]
      .filter((name) => !mentions(name))
      .map((name): Finding => {
        const what = name === where ? where : `${name} from ${where}`;
        return { kind: 'missing-import', where, message: `the tests import ${what}, which it never names` };
      }),
  );
}

export function missingDefinitions(document: string, modules: readonly Module[]): Finding[] {
  const mentions = mentionsOf(document);
  return modules.flatMap(({ file, definitions }) =>
    definitions
      .filter(({ name }) => name !== 'default' && !mentions(name))
      .map(({ name, owner, kind }): Finding => {
        const message = `it never names the ${kind} ${owner ? `${owner}.` : ''}${name} of ${file}`;
        return { kind: 'missing', where: file, message };
      }),
  );
}

/** Declarations whose name the library has, but never with these parameters. */
export function misstatements(document: string, modules: readonly Module[]): Finding[] {
  const known = new Map<string, (Definition & { file: string })[]>();
  for (const { file, outline } of modules) {
    for (const each of outline.definitions.filter(({ parameters }) => parameters)) {
      known.set(each.name, [...(known.get(each.name) ?? []), { ...each, file }]);
    }
  }
  return [...document.matchAll(/\b(?:def|function\*?) +([\w$]+) *\(/g)].flatMap((match): Finding[] => {
    const [opening, name = ''] = match;
    const real = known.get(name) ?? [];
    const stated = parameterNames(document.slice(match.index + opening.length, match.index + 2000));
    const agrees = ({ signature }: Definition): boolean => {
      const actual = parameterNames(signature.slice(signature.indexOf('(') + 1));
      // A signature that was cut short cannot be compared.
      return actual === undefined || actual === stated;
    };
    const [first] = real;
    if (!first || stated === undefined || real.some(agrees)) return [];
    return [{ kind: 'misstated', where: first.file, message: `it gives ${name}(${stated}) for ${first.signature}` }];
  });
}

/** `rest` follows an opening parenthesis. Undefined when that is never closed. */
function parameterNames(rest: string): string | undefined {
  const parts = [''];
  let depth = 0;
  for (const [token] of rest.matchAll(/'[^'\n]*'|"[^"\n]*"|[=-]>|./gs)) {
    if (token === ')' && depth === 0) {
      const names = parts.flatMap((part) => /^\s*[*.]*([\w$]+)/.exec(part)?.[1] ?? []);
      return names.filter((name) => !RECEIVERS.includes(name)).join(', ');
    }
    if (/^[([{<]$/.test(token)) depth++;
    if (/^[)\]}>]$/.test(token)) depth = Math.max(0, depth - 1);
    parts.push(token === ',' && depth === 0 ? '' : `${parts.pop()}${token}`);
  }
  return undefined;
}

interface Line {
  text: string;
  index: number;
}

/** Layout, and lines that only close a block, tell nothing. */
function tellingLines(text: string): Line[] {
  const lines = text
    .split('\n')
    .map((line, index) => ({ text: line.replace(/^[\s>]+/, '').replace(/\s+/g, ''), index }));
  return lines.filter((line) => /\w/.test(line.text));
}

function windowsOf(lines: readonly Line[]): { key: string; from: number; to: number }[] {
  return lines.slice(LEAK.lines - 1).flatMap((last, at) => {
    const key = lines
      .slice(at, at + LEAK.lines)
      .map(({ text }) => text)
      .join('\n');
    return key.length >= LEAK.characters ? [{ key, from: lines[at]?.index ?? 0, to: last.index }] : [];
  });
}

/** The lines inside functions, less their comments and signatures. */
function bodyLines({ text, outline }: Module): Line[] {
  const characters = text.split('');
  for (const { start, end } of outline.comments) {
    for (let at = start; at < end; at++) if (characters[at] !== '\n') characters[at] = ' ';
  }
  const functions = outline.definitions.filter(({ parameters }) => parameters);
  return tellingLines(characters.join('')).filter(({ text, index }) => {
    const around = functions.find(({ line, endLine }) => index >= line && index < endLine);
    return around && !around.signature.replace(/\s+/g, '').includes(text.replace(/[:{,]$/, ''));
  });
}

interface Leak {
  file: string;
  text: string;
  /** The document's lines, counted from 0. */
  from: number;
  to: number;
}

export function leaksIn(document: string, modules: readonly Module[]): Leak[] {
  const source = new Map(
    modules.flatMap((module) => windowsOf(bodyLines(module)).map(({ key }) => [key, module.file])),
  );
  const [lines, leaks] = [document.split('\n'), [] as Leak[]];
  for (const { key, from, to } of windowsOf(tellingLines(document))) {
    const [file, last] = [source.get(key), leaks.at(-1)];
    if (file && last && from <= last.to) last.to = to;
    else if (file) leaks.push({ file, text: lines[from]?.trim() ?? '', from, to });
  }
  return leaks;
}

export function withoutLeaks(document: string, modules: readonly Module[]): string {
  const lines = document.split('\n');
  for (const { from, to } of leaksIn(document, modules).toReversed()) lines.splice(from, to - from + 1, '...');
  return lines.join('\n');
}
