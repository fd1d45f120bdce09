import path from 'node:path/posix';
import { mentions } from '../common/text.ts';
import type { Import, Outline, Use } from '../languages/shared/facts.ts';
import type { Way } from '../languages/shared/syntax.ts';
import type { Source } from './source.ts';
import { looksLikeCode, namesIn } from './wording.ts';

/** A name that a test uses. */
export interface Ask {
  name: string;
  /** `text` is inside a string, or anywhere in a file that cannot be parsed. */
  as: Exclude<Way, 'parameter'> | 'text';
  line: number;
  /** The module that the test takes it from, as far as it says. */
  from?: string;
  /** It may well be a plain word. */
  isDoubtful?: boolean;
}

const OF_EVERY_FUNCTION = ['call', 'apply', 'bind', 'prototype'];

/** What a file takes from something that it calls `local`, such as a module that it has imported whole. */
export function membersOf(local: string, { uses }: Outline): string[] {
  return uses.flatMap(({ name, receiver }) => (receiver === local && !OF_EVERY_FUNCTION.includes(name) ? name : []));
}

/** The names that a file takes from a module through one import. */
export function takenThrough({ name, local = '' }: Import, outline: Outline): string[] {
  if (name === undefined || name === 'default') return membersOf(local, outline);
  return name === '*' ? [] : [name];
}

function usesIn({ lines, syntax }: Source, { uses, imports, definitions }: Outline): Ask[] {
  const opened = imports.find(({ name }) => name === '*')?.module;
  const imported = new Map(imports.map(({ module, name, local }) => [local, name ?? module]));
  const own = new Set(definitions.map(({ name }) => name));
  const bare = ({ name, call, line }: Use): Ask['as'][] => {
    // Inside a macro, calls and members are plain tokens.
    const text = lines[line - 1] ?? '';
    if (text.includes(`.${name}`) || text.includes(`::${name}`)) return ['member'];
    const isName = call || text.includes(`${name}(`) || /^[A-Z]/.test(name) || looksLikeCode(name);
    return [...(mentions(text, `${name}:`) ? ['key' as const] : []), ...(isName ? ['top-level' as const] : [])];
  };
  return uses.flatMap((use): Ask[] => {
    const { name, receiver, line } = use;
    if (receiver) {
      if (syntax?.testLibrary?.test(`${receiver}.${name}`)) return [];
      return [{ name, as: 'member', line, from: imported.get(receiver) ?? receiver }];
    }
    const entry = imports.find(({ local }) => local === name);
    if (entry?.name && entry.name !== 'default')
      return [{ name: entry.name, as: 'top-level', line, from: entry.module }];
    // A module that is called is one function, which is commonly named as the test or the file names it.
    if (entry) {
      const names = use.call ? [name, path.parse(entry.module).name] : [];
      return names.map((each) => ({ name: each, as: 'top-level', line, isDoubtful: true }));
    }
    const isReached = (syntax?.sharesPackage || opened) && !own.has(name);
    return isReached ? bare(use).map((as) => ({ name, as, line, from: opened })) : [];
  });
}

function inText(text: string, line: number): Ask[] {
  const flags = text.match(/(?<=(?<![\w-])--)[a-z][\w-]+/g) ?? [];
  return [...namesIn(text), ...flags].map((name) => ({ name, as: 'text', line }));
}

const wordsAsked = (text: string, line: number): Ask[] =>
  (text.match(/[A-Za-z_$][\w$]+/g) ?? []).map((name) => ({ name, as: 'text', line, isDoubtful: true }));

export function asksOf(test: Source): Ask[] {
  const { outline, lines, literals } = test;
  if (!outline) return lines.flatMap((text, index) => [...inText(text, index + 1), ...wordsAsked(text, index + 1)]);
  return [
    ...outline.imports.flatMap(({ name, module, line }): Ask[] =>
      name ? [{ name, as: 'top-level', line, from: module }] : [],
    ),
    ...usesIn(test, outline),
    ...outline.fields.map(({ name, access, line }): Ask => ({ name, as: access === 'write' ? 'key' : 'read', line })),
    ...literals.flatMap(({ text, line }) => [
      ...inText(text, line),
      ...(/\s/.test(text) ? [] : wordsAsked(text, line)),
    ]),
    // What a test's own class defines, it may be overriding.
    ...outline.definitions.flatMap(({ name, owner, line }): Ask[] =>
      owner ? [{ name, as: 'key', line, isDoubtful: true }] : [],
    ),
  ];
}
