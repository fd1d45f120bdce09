import path from 'node:path/posix';
import { ImportGraph } from '../../languages/javascript/ecosystem/imports.ts';
import { moduleName } from '../../languages/python/ecosystem/modules.ts';
import type { Import, Outline } from '../../languages/shared/facts.ts';
import type { Inventory, Library } from './inventory.ts';
import type { Parsed } from './leaks.ts';

const OF_EVERY_FUNCTION = ['call', 'apply', 'bind', 'prototype'];

/** What the library's tests, and the files of its siblings, take from it. */
export function importedBy(
  tests: readonly Parsed[],
  users: readonly Parsed[],
  library: Library,
): Inventory['imported'] {
  const imported: Inventory['imported'] = new Map();
  const [inPython, inJavaScript] = [pythonResolver(library), javaScriptResolver(library)];
  const modules = new Set(library.code.flatMap((file) => moduleName(file, library.roots) ?? []));
  const add = (module: string, names: readonly string[]): void =>
    void imported.set(module, new Set([...(imported.get(module) ?? []), ...names]));
  for (const [index, { file, outline }] of [...tests, ...users].entries()) {
    // A sibling's relative imports are of its own files.
    for (const entry of outline.imports.filter(({ module }) => index < tests.length || !module.startsWith('.'))) {
      const module = (file.endsWith('.py') ? inPython : inJavaScript)(file, entry);
      if (module === undefined) continue;
      const { name, local = '' } = entry;
      const isWhole = name === undefined || name === 'default';
      add(module, isWhole ? membersOf(local, outline) : name === '*' ? [] : [name]);
      // In Python, `import a.b` also binds `a`, and any module leads on to those inside it.
      const [whole, bound] =
        local === module ? [topOf(module), topOf(module)] : [name ? `${module}.${name}` : module, local];
      for (const inner of [...modules].filter((each) => `${each}.`.startsWith(`${whole}.`))) {
        const members = membersOf(bound + inner.slice(whole.length), outline);
        if (members.length > 0) add(inner, members);
      }
    }
  }
  return imported;
}

function topOf(module: string): string {
  return module.replace(/\..*/, '');
}

function membersOf(local: string, { uses }: Outline): string[] {
  return uses.flatMap(({ name, receiver }) => (receiver === local && !OF_EVERY_FUNCTION.includes(name) ? name : []));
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
