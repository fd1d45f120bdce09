import { leaksIn, type Secrets } from '../../analysis/leaks.ts';
import type { Definition } from '../../languages/shared/facts.ts';
import type { Inventory, Module } from './inventory.ts';

export interface Finding {
  /** `missing-import` is a name that the tests import, and `missing` any other of the inventory. */
  kind: 'missing-import' | 'missing' | 'misstated' | 'leak' | 'unreachable';
  /** The file or module that it is about. */
  where: string;
  message: string;
}

const RECEIVERS = ['self', 'cls', 'this'];

/** What a document misses or misstates, and what it copies from the source. */
export function checkDocument(document: string, inventory: Inventory): Finding[] {
  return [
    ...missingImports(document, inventory),
    ...missingDefinitions(document, inventory.modules),
    ...misstatements(document, inventory.modules),
    ...copiedCode(document, inventory),
  ];
}

export function copiedCode(document: string, secrets: Secrets): Finding[] {
  return leaksIn(document, secrets).map(({ file, text }) => ({
    kind: 'leak',
    where: file,
    message: `it copies ${file}, from "${text}"`,
  }));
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
        return { kind: 'missing-import', where, message: `it never names ${what}, which the tests import` };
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
  return [...document.matchAll(/\b(?:def|function\*?) +([\w$]+) *(?:<[^()\n]*>|\[[^()\n]*\])?\(/g)].flatMap(
    (match): Finding[] => {
      const [opening, name = ''] = match;
      const real = known.get(name) ?? [];
      const stated = parametersIn(document.slice(match.index + opening.length, match.index + 2000));
      const [first] = real;
      if (!first || !stated || real.some(({ signature }) => agrees(stated, signature))) return [];
      const given = stated.map((each) => [each.name, each.literal].filter(Boolean).join('=')).join(', ');
      return [{ kind: 'misstated', where: first.file, message: `it gives ${name}(${given}) for ${first.signature}` }];
    },
  );
}

interface Stated {
  name: string;
  /** Its default, where that is a plain value. */
  literal: string | undefined;
}

/** A signature that was cut short cannot be compared, and a default that is left out is not misstated. */
function agrees(stated: readonly Stated[], signature: string): boolean {
  const actual = parametersIn(signature.replace(/^(@.*\n)*[^(]*\(/, ''));
  const isSame = ({ name, literal }: Stated, at: number): boolean =>
    name === stated[at]?.name && (!literal || literal === (stated[at].literal ?? literal));
  return !actual || (actual.length === stated.length && actual.every(isSame));
}

/** `rest` follows an opening parenthesis. Undefined when that is never closed. */
function parametersIn(rest: string): Stated[] | undefined {
  const parts = [''];
  let depth = 0;
  for (const [token] of rest.matchAll(/'[^'\n]*'|"[^"\n]*"|[=-]>|./gs)) {
    if (token === ')' && depth === 0) {
      return parts.flatMap((part) => {
        const name = /^\s*[*.]*([\w$]+)/.exec(part)?.[1];
        const literal = /=\s*(-?[\d.]+|'[^']*'|"[^"]*"|true|false|none|null)\s*$/i.exec(part)?.[1];
        return name && !RECEIVERS.includes(name) ? [{ name, literal: literal?.replaceAll('"', "'") }] : [];
      });
    }
    if (/^[([{<]$/.test(token)) depth++;
    if (/^[)\]}>]$/.test(token)) depth = Math.max(0, depth - 1);
    parts.push(token === ',' && depth === 0 ? '' : `${parts.pop()}${token}`);
  }
  return undefined;
}
