import path from 'node:path/posix';
import type { Snapshot } from '../../ecosystem/ecosystem.ts';
import { ImportGraph } from '../../ecosystem/npm/imports.ts';
import { moduleName } from '../../ecosystem/python/modules.ts';
import type { Definition, Import, Outline } from '../../syntax/facts.ts';
import { loadOutliner } from '../../syntax/outline.ts';

export interface Module {
  file: string;
  /** As it is imported: a dotted name in Python, a path in JavaScript. */
  name: string;
  doc: string | undefined;
  /** What is public, and whatever else the tests reach for. */
  definitions: Definition[];
  exports: string[];
  outline: Outline;
  text: string;
}

export interface Inventory {
  modules: Module[];
  /** The names that the tests take from the library, by the module that they take them from. */
  imported: Map<string, Set<string>>;
}

export interface Library {
  head: Snapshot;
  code: readonly string[];
  tests: readonly string[];
  /** The folders on Python's path. */
  roots: readonly string[];
}

const LONGEST_VALUE = 80;
const OF_EVERY_FUNCTION = ['call', 'apply', 'bind', 'prototype'];

export async function takeInventory(library: Library): Promise<Inventory> {
  const { head, code, tests, roots } = library;
  const outliner = await loadOutliner([...code, ...tests]);
  const read = (files: readonly string[]): { file: string; text: string; outline: Outline }[] =>
    files.flatMap((file) => {
      const text = head.text(file) ?? '';
      const outline = outliner(file, text);
      return outline ? [{ file, text, outline }] : [];
    });
  const ofTests = read(tests);
  const imported = importedBy(ofTests, library);
  const reached = new Set([
    ...[...imported.values()].flatMap((names) => [...names]),
    ...ofTests.flatMap(({ outline }) => outline.uses.flatMap(({ name, receiver }) => (receiver ? [name] : []))),
  ]);
  const modules = read(code).map(({ file, text, outline }) => ({
    file,
    name: moduleName(file, roots) ?? file,
    doc: file.endsWith('.py') ? moduleDocstring(text, outline) : undefined,
    definitions: shownDefinitions(outline, reached),
    exports: /(?<!__init__)\.pyi?$/.test(file) ? [] : outline.exports.filter((name) => !/^[*_]/.test(name)),
    outline,
    text,
  }));
  return { modules, imported };
}

function moduleDocstring(text: string, { comments }: Outline): string | undefined {
  const first = comments.find(({ start }) => text[start] !== '#');
  return first && /^(\s*#.*\n)*\s*$/.test(text.slice(0, first.start)) ? first.text : undefined;
}

function shownDefinitions({ definitions, exports }: Outline, reached: ReadonlySet<string>): Definition[] {
  const isShown = (definition: Definition): boolean => definition.public || reached.has(definition.name);
  const top = new Set(definitions.filter((each) => !each.owner && isShown(each)).map(({ name }) => name));
  const hidden = new Set(definitions.filter((each) => !each.owner && !top.has(each.name)).map(({ name }) => name));
  // A class that is not exported may still be what an exported function returns.
  const isReachable = ({ owner, name }: Definition): boolean =>
    !owner || !hidden.has(owner) || reached.has(name) || exports.includes('*');
  return definitions.filter((each) => isShown(each) && isReachable(each) && each.name !== '__all__').map(withoutValue);
}

/** A constant's short literal is interface. Any other value is implementation. */
function withoutValue(definition: Definition): Definition {
  if (definition.kind !== 'variable' && definition.kind !== 'field') return definition;
  const [, head = definition.name, value] = /^(.*?)(?:\s*=(?!>)\s*(.*))?$/.exec(definition.signature) ?? [];
  const isLiteral = value !== undefined && /^(-?[\d_.xa-f]+|'[^']*'|"[^"]*"|true|false|none|null)$/i.test(value);
  if (isLiteral && value.length <= LONGEST_VALUE) return definition;
  return { ...definition, signature: head.length <= LONGEST_VALUE && !head.includes('(') ? head : definition.name };
}

function importedBy(tests: readonly { file: string; outline: Outline }[], library: Library): Inventory['imported'] {
  const imported: Inventory['imported'] = new Map();
  const [inPython, inJavaScript] = [pythonResolver(library), javaScriptResolver(library)];
  for (const { file, outline } of tests) {
    for (const entry of outline.imports) {
      const module = (file.endsWith('.py') ? inPython : inJavaScript)(file, entry);
      if (module === undefined) continue;
      const names = imported.get(module) ?? new Set();
      const isWhole = entry.name === undefined || entry.name === 'default';
      const members = outline.uses.filter(({ receiver }) => isWhole && receiver && receiver === entry.local);
      if (!isWhole && entry.name && entry.name !== '*') names.add(entry.name);
      for (const { name } of members) if (!OF_EVERY_FUNCTION.includes(name)) names.add(name);
      imported.set(module, names);
    }
  }
  return imported;
}

/** The module of the library that a test's import names, if it names one. */
type Resolver = (file: string, entry: Import) => string | undefined;

function pythonResolver({ code, tests, roots }: Library): Resolver {
  const ofTests = new Set(tests.flatMap((file) => moduleName(file, roots) ?? []));
  const tops = new Set(code.flatMap((file) => moduleName(file, roots)?.split('.')[0] ?? []));
  return (file, { module, name }) => {
    const [, dots = '', rest = ''] = /^(\.*)(.*)$/.exec(module) ?? [];
    const own = moduleName(path.join(path.dirname(file), 'x.py'), roots)?.split('.') ?? [];
    const full = [...(dots ? own.slice(0, -dots.length) : []), rest].filter(Boolean).join('.');
    const isOfTests = ofTests.has(full) || ofTests.has(`${full}.${name}`);
    return tops.has(full.split('.')[0] ?? '') && !isOfTests ? full : undefined;
  };
}

function javaScriptResolver({ head, tests }: Library): Resolver {
  const graph = new ImportGraph(head);
  const [ofTests, packages] = [new Set(tests), head.packages.filter(({ name }) => name)];
  return (file, { module }) => {
    if (packages.some(({ name }) => `${module}/`.startsWith(`${name}/`))) return module;
    if (!module.startsWith('.')) return undefined;
    const target = path.join(path.dirname(file), module).replace(/^\.\/?$|\/$/, '');
    if (target.startsWith('..') || target.includes('node_modules')) return undefined;
    // What is not tracked is made by the build, and the tests still name it.
    const found = graph.resolve(target) ?? (target || 'package.json');
    return ofTests.has(found) ? undefined : found;
  };
}
