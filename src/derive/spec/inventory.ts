import { loadOutliner } from '../../analysis/outline.ts';
import { languageOfFile } from '../../languages/index.ts';
import { moduleName } from '../../languages/python/ecosystem/modules.ts';
import type { Snapshot } from '../../languages/shared/ecosystem.ts';
import type { Definition, Outline } from '../../languages/shared/facts.ts';
import { importedBy } from './imported.ts';
import type { Parsed } from './leaks.ts';

export interface Module extends Parsed {
  /** As it is imported: a dotted name in Python, a path in JavaScript. */
  name: string;
  doc: string | undefined;
  /** What is public, and whatever else the tests reach for. */
  definitions: Definition[];
  exports: string[];
}

export interface Inventory {
  modules: Module[];
  tests: Parsed[];
  /** The names that the tests and the siblings take from the library, by the module that they take them from. */
  imported: Map<string, Set<string>>;
}

export interface Library {
  head: Snapshot;
  code: readonly string[];
  tests: readonly string[];
  /** The folders on Python's path. */
  roots: readonly string[];
  /** The siblings. */
  users?: readonly Snapshot[];
}

const LONGEST_VALUE = 80;
const ATTRIBUTE = /^\s*self\.(\w+)\s*(?::[^=]+)?=(?!=)/;

export async function takeInventory(library: Library): Promise<Inventory> {
  const { head, code, tests, roots, users = [] } = library;
  const outliner = await loadOutliner([...code, ...tests, ...users.flatMap(({ files }) => files.filter(isScript))]);
  const read = (snapshot: Snapshot, files: readonly string[]): Parsed[] =>
    files.flatMap((file) => {
      const text = snapshot.text(file) ?? '';
      const outline = outliner(file, text);
      return outline ? [{ file, text, outline }] : [];
    });
  const [ofTests, ofUsers] = [read(head, tests), users.flatMap((user) => read(user, user.files.filter(isScript)))];
  const imported = importedBy(ofTests, ofUsers, library);
  const reached = new Set([
    ...[...imported.values()].flatMap((names) => [...names]),
    ...ofTests.flatMap(({ outline }) => outline.uses.flatMap(({ name, receiver }) => (receiver ? [name] : []))),
  ]);
  const modules = read(head, code).map((parsed) => {
    const { file, text, outline } = parsed;
    const isPython = /\.pyi?$/.test(file);
    const all = isPython ? pythonDefinitions(parsed) : outline.definitions;
    return {
      ...parsed,
      name: moduleName(file, roots) ?? file,
      doc: isPython ? moduleDocstring(text, outline) : undefined,
      definitions: shownDefinitions({ ...outline, definitions: all }, reached),
      exports: isPython ? reexported(parsed) : outline.exports.filter((name) => !/^[*_]/.test(name)),
    };
  });
  return { modules, tests: ofTests, imported };
}

function isScript(file: string): boolean {
  return ['python', 'javascript', 'typescript'].includes(languageOfFile(file) ?? '');
}

/** What a package's `__init__.py` takes from the package's own modules. */
function reexported({ file, outline }: Parsed): string[] {
  const [, folder] = /(\w+)\/__init__\.pyi?$/.exec(file) ?? [];
  const own = outline.imports.filter(
    ({ module }) => folder && (module.startsWith('.') || module.split('.').includes(folder)),
  );
  return outline.exports.filter((name) => !name.startsWith('_') && own.some(({ local }) => local === name));
}

/** With what an outline leaves out and a caller must know: decorators, and the attributes that methods set. */
function pythonDefinitions({ text, outline }: Parsed): Definition[] {
  const lines = text.split(/\r?\n/);
  const listed = new Set(outline.definitions.map(({ owner, name }) => `${owner}.${name}`));
  return outline.definitions.flatMap((definition) => {
    const { kind, owner, line, endLine, signature } = definition;
    let top = line - 1;
    while (/^\s*@[\w.]+(\(.*\))?\s*$/.test(lines[top - 1] ?? '')) top--;
    const decorators = lines.slice(top, line - 1).map((each) => each.trim());
    const set = kind === 'method' ? lines.slice(line, endLine).flatMap((each) => ATTRIBUTE.exec(each)?.[1] ?? []) : [];
    const attributes = set
      .filter((name) => listed.size < listed.add(`${owner}.${name}`).size)
      .map(
        (name): Definition => ({ name, owner, kind: 'field', public: name[0] !== '_', signature: name, line, endLine }),
      );
    return [{ ...definition, signature: [...decorators, signature].join('\n') }, ...attributes];
  });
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
