import { loadOutliner } from '../../analysis/outline.ts';
import { languageFor } from '../../languages/index.ts';
import type { Snapshot } from '../../languages/shared/ecosystem.ts';
import type { Definition, Outline } from '../../languages/shared/facts.ts';
import type { Library, LibraryRules, ModuleFacts, SourceFile } from '../../languages/shared/library.ts';
import { importedBy } from './imported.ts';

/** Its definitions are what is public, and whatever else the tests reach for. */
export type Module = SourceFile & ModuleFacts;

export interface Inventory {
  modules: Module[];
  tests: SourceFile[];
  /** The names that the tests and the siblings take from the library, by the module that they take them from. */
  imported: Map<string, Set<string>>;
}

/** A library, with the rules of its language. */
export interface Ruled extends Library {
  rules: LibraryRules;
}

const LONGEST_VALUE = 80;

export async function takeInventory(library: Ruled, users: readonly Snapshot[] = []): Promise<Inventory> {
  const { head, code, tests, rules } = library;
  const isScript = (file: string): boolean => languageFor(file)?.library === rules;
  const outliner = await loadOutliner([...code, ...tests, ...users.flatMap(({ files }) => files.filter(isScript))]);
  const read = (snapshot: Snapshot, files: readonly string[]): SourceFile[] =>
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
    const facts = rules.moduleOf(parsed, library);
    return {
      ...parsed,
      ...facts,
      definitions: shownDefinitions({ ...parsed.outline, definitions: facts.definitions }, reached),
    };
  });
  return { modules, tests: ofTests, imported };
}

function shownDefinitions({ definitions, exports }: Outline, reached: ReadonlySet<string>): Definition[] {
  const isShown = (definition: Definition): boolean => definition.public || reached.has(definition.name);
  const top = new Set(definitions.filter((each) => !each.owner && isShown(each)).map(({ name }) => name));
  const hidden = new Set(definitions.filter((each) => !each.owner && !top.has(each.name)).map(({ name }) => name));
  // A class that is not exported may still be what an exported function returns.
  const isReachable = ({ owner, name }: Definition): boolean =>
    !owner || !hidden.has(owner) || reached.has(name) || exports.includes('*');
  return definitions.filter((each) => isShown(each) && isReachable(each)).map(withoutValue);
}

/** A constant's short literal is interface. Any other value is implementation. */
function withoutValue(definition: Definition): Definition {
  if (definition.kind !== 'variable' && definition.kind !== 'field') return definition;
  const [, head = definition.name, value] = /^(.*?)(?:\s*=(?!>)\s*(.*))?$/.exec(definition.signature) ?? [];
  const isLiteral = value !== undefined && /^(-?[\d_.xa-f]+|'[^']*'|"[^"]*"|true|false|none|null)$/i.test(value);
  if (isLiteral && value.length <= LONGEST_VALUE) return definition;
  return { ...definition, signature: head.length <= LONGEST_VALUE && !head.includes('(') ? head : definition.name };
}
