import { errorRaisedBy, errorsExpectedBy, expectsSomeError } from '../../analysis/errors.ts';
import { isCode } from '../../analysis/file-roles.ts';
import { loadOutliner, type Outliner } from '../../analysis/outline.ts';
import { listTree, readObjects } from '../../git/objects.ts';
import type { Definition, Outline } from '../../languages/shared/facts.ts';
import { kindOfFile } from '../../mine/file-kinds.ts';
import { addedText, type EditedFile, type Material, type TaskPart } from './material.ts';

const NAME = /[A-Za-z_$][\w$]+/g;
const FILES_PER_READ = 500;
const MIN_PHRASE = 12;
const MAX_LITERAL = 300;
const MIN_TEMPLATE = 8;
/** Where a value goes into a text: `{}`, `{name}`, `%s`, `%02X`, `%(name)r`. */
export const PLACEHOLDER = /\{[\w.:!?#<>]*\}|%(?:\(\w+\))?[-+#\d.]*[sdifgrvqwxXoT]/g;

export interface Entry {
  path: string;
  definition: Definition;
  isNew: boolean;
}

/** What the hidden tests rely on in one repository, and that nobody could guess. */
export interface Interface {
  definitions: Entry[];
  exports: { path: string; name: string }[];
  /** Options, keys and attributes. */
  names: string[];
  /** Classes of error, and the function that raises each. */
  errors: { name: string; path: string; within?: string }[];
  /** Messages, codes and routes. */
  literals: string[];
}

/** What the new lines of the hidden tests say, in every repository: one's tests may call another's code. */
interface Demand {
  text: string;
  /** All but the tests' own variables. */
  names: Set<string>;
  strings: string[];
  errors: Set<string>;
  /** A test expects an error without naming its class. */
  anyError: boolean;
  /** As `module.name`, with only the last part of the module's name. */
  imported: Set<string>;
}

export async function interfacesOf(materials: readonly Material[]): Promise<Interface[]> {
  const tests = materials.flatMap((material) => material.tests);
  const outline = await loadOutliner(
    [...tests, ...materials.flatMap(({ sources }) => sources)].map(({ path }) => path),
  );
  const demand = demandOf(tests, outline);
  const interfaces = await Promise.all(materials.map((material) => interfaceOf(material, demand, outline)));
  const defined = new Set(interfaces.flatMap(({ definitions }) => definitions.flatMap(namesIn)));
  // What one repository defines, another only uses. An option of one word may be passed through, though.
  return interfaces.map((each) => ({
    ...each,
    names: each.names.filter((name) => !defined.has(name) || /^[a-z][a-zA-Z]*$/.test(name)),
  }));
}

function namesIn({ definition }: Entry): string[] {
  return [definition.name, ...(definition.signature.match(NAME) ?? [])];
}

function onAddedLines<T extends { line: number }>(file: EditedFile, facts: readonly T[]): T[] {
  return facts.filter(({ line }) => file.added.has(line));
}

function importedBy({ imports, uses }: Outline): string[] {
  const last = (module: string): string => module.split('.').at(-1) ?? '';
  const aliases = new Map(imports.map(({ module, name, local }) => [local, name ?? module]));
  return [
    ...imports.flatMap(({ module, name }) => (name ? `${last(module)}.${name}` : [])),
    ...uses.flatMap(({ name, receiver }) => (receiver ? `${last(aliases.get(receiver) ?? receiver)}.${name}` : [])),
  ];
}

/** Whatever a Python module imports can be reached through it, but only a package that a test takes it from means that. */
function isMeantExport(path: string, name: string, { imported }: Demand): boolean {
  if (!path.endsWith('.py')) return true;
  const [folder, file] = `/${path}`.split('/').slice(-2);
  return file === '__init__.py' && [name, '*'].some((each) => imported.has(`${folder}.${each}`));
}

function raisedErrors({ path, added }: EditedFile, { definitions }: Outline, demand: Demand): Interface['errors'] {
  return [...added].flatMap(([at, text]) => {
    const name = errorRaisedBy(text);
    if (!name || !(demand.errors.has(name) || demand.anyError)) return [];
    const home = definitions.findLast(({ parameters, line, endLine }) => parameters && line <= at && at <= endLine);
    // A private helper is the solution's business.
    return [{ name, path, within: home?.public ? [home.owner, home.name].filter(Boolean).join('.') : undefined }];
  });
}

function demandOf(tests: readonly EditedFile[], outlineOf: Outliner): Demand {
  const text = addedText(tests);
  const errors = new Set(text.split('\n').flatMap(errorsExpectedBy));
  const anyError = text.split('\n').some(expectsSomeError);
  const demand: Demand = { text, names: new Set(), strings: [], errors, anyError, imported: new Set() };
  for (const file of tests) {
    const outline = outlineOf(file.path, file.after);
    const strings = outline ? onAddedLines(file, outline.strings).map(({ text }) => text) : [];
    const words = [...strings.filter((text) => !text.includes(' ')), outline ? '' : addedText([file])].join(' ');
    const imported = new Set(outline?.imports.flatMap(({ name, local }) => [name, local]));
    // Go, Java and Rust tests call their own package's names with no import.
    const isReached = (use: Outline['uses'][number]): boolean =>
      Boolean(use.receiver || use.call) || imported.has(use.name) || !/\.(py|[cm]?[jt]sx?)$/.test(file.path);
    const uses = onAddedLines(file, outline?.uses ?? []).filter(isReached);
    const facts = [...uses, ...onAddedLines(file, [...(outline?.fields ?? []), ...(outline?.imports ?? [])])];
    const overridden = onAddedLines(file, outline?.definitions ?? []).filter(({ owner }) => owner);
    const names = [
      ...[...facts, ...overridden].map(({ name }) => name),
      ...uses.flatMap(({ call }) => call?.keywords ?? []),
    ];
    for (const name of [...names, ...(words.match(NAME) ?? [])]) if (name) demand.names.add(name);
    for (const each of strings) demand.strings.push(each);
    for (const each of outline ? importedBy(outline) : []) demand.imported.add(each);
  }
  return demand;
}

async function interfaceOf({ part, sources }: Material, demand: Demand, outlineOf: Outliner): Promise<Interface> {
  const found: Interface = { definitions: [], exports: [], names: [], errors: [], literals: [] };
  const oldText = sources.map(({ before }) => before).join('\n');
  for (const file of sources) {
    const { path } = file;
    const [before, after] = [outlineOf(path, file.before), outlineOf(path, file.after)];
    if (!after) {
      if (isCode(path))
        found.names.push(...(addedText([file]).match(NAME) ?? []).filter((name) => /[a-z][A-Z_]/.test(name)));
      continue;
    }
    found.definitions.push(
      ...changedDefinitions(file, before, after).filter((entry) => isDemanded(entry, before, demand)),
    );
    const exported = after.exports.filter(
      (name) => isMeantExport(path, name, demand) && demand.names.has(name) && !before?.exports.includes(name),
    );
    found.exports.push(...exported.map((name) => ({ path, name })));
    found.names.push(...offeredNames(file, after));
    found.errors.push(...raisedErrors(file, after, demand));
    const literals = wholeTexts(file, after);
    found.literals.push(...literals.filter((text) => !oldText.includes(text) && isCompared(text, demand)));
  }
  const listed = new Set(found.definitions.flatMap(namesIn));
  const exports = found.exports.filter(
    ({ name, path }) => !found.definitions.some((each) => each.path === path && each.definition.name === name),
  );
  for (const { name } of exports) listed.add(name);
  const literals = [...new Set(found.literals)].filter((text) => !listed.has(text));
  const names = [...new Set(found.names)].filter((name) => demand.names.has(name) && !listed.has(name));
  const known = await knownAtBase(part, [...names, ...literals.filter((text) => /^\w+$/.test(text))]);
  return {
    definitions: found.definitions,
    exports,
    errors: found.errors,
    names: names.filter((name) => !known.has(name)),
    literals: literals.filter((text) => !known.has(text) && !names.includes(text)),
  };
}

function earlier(definition: Definition, before: Outline | undefined): Definition[] {
  return before?.definitions.filter(({ name, owner }) => name === definition.name && owner === definition.owner) ?? [];
}

function changedDefinitions(file: EditedFile, before: Outline | undefined, after: Outline): Entry[] {
  const isTouched = ({ line, endLine }: Definition): boolean =>
    [...file.added.keys()].some((at) => at >= line && at <= endLine);
  // Of overloads, the last is the one that is implemented.
  const distinct = new Map(after.definitions.filter(isTouched).map((each) => [`${each.owner} ${each.name}`, each]));
  return [...distinct.values()].flatMap((definition) => {
    const olds = earlier(definition, before);
    const isChanged = definition.parameters && !olds.some(({ signature }) => signature === definition.signature);
    return olds.length === 0 || isChanged ? [{ path: file.path, definition, isNew: olds.length === 0 }] : [];
  });
}

function isDemanded({ definition, isNew }: Entry, before: Outline | undefined, { names }: Demand): boolean {
  const { name, owner, serialName } = definition;
  const isConstructor = /^(constructor|__init__|new)$/.test(name);
  const isNamed = names.has(isConstructor ? (owner ?? name) : name) || names.has(serialName ?? '');
  // A script's private variable cannot be what a test means by that name.
  if (!definition.public && !owner && !definition.parameters && !name.startsWith('_')) return false;
  if (owner?.startsWith('_') && !names.has(owner)) return false;
  if (isNew) return isNamed;
  const parametersOf = (each: Definition): string[] =>
    each.parameters?.flatMap((parameter) => [parameter.name, ...(parameter.keys ?? [])]) ?? [];
  const olds = earlier(definition, before).map(parametersOf);
  const parameters = parametersOf(definition);
  const isReshaped = !olds.some((old) => old.join() === parameters.join());
  return (
    (isNamed && isReshaped) ||
    (definition.public &&
      parameters.some((each) => names.has(each) && !olds.flat().includes(each) && each.includes('_')))
  );
}

/** A method that is only called may be anyone's, so calls are not among them. */
function offeredNames(file: EditedFile, after: Outline): string[] {
  const members = onAddedLines(file, after.uses).filter(({ receiver, call }) => receiver && !call);
  const parameters = after.definitions.flatMap((definition) => definition.parameters ?? []);
  const added = new Set(addedText([file]).match(NAME));
  return [
    ...[...members, ...onAddedLines(file, after.fields)].map(({ name }) => name),
    ...parameters.flatMap(({ name, keys = [] }) => [name, ...keys]).filter((name) => added.has(name)),
    ...[...added].filter(
      (name) => /[a-z][A-Z_]/.test(name) && !after.uses.some((use) => use.name === name && use.receiver && use.call),
    ),
  ];
}

/** The new strings, with those that only wrap over several lines put together again. */
function wholeTexts(file: EditedFile, { strings }: Outline): string[] {
  const texts: string[] = [];
  let previous = -1;
  for (const { text, line } of onAddedLines(file, strings)) {
    const [above = '', own = ''] = [file.added.get(previous), file.added.get(line)];
    const continues = line === previous + 1 && /["'`]\s*[+\\]?\s*$/.test(above) && /^\s*\+?\s*f?["'`]/.test(own);
    texts.push(continues ? `${texts.pop()}${text}` : text);
    previous = line;
  }
  return texts;
}

function holdsInOrder(text: string, parts: readonly string[]): boolean {
  let from = 0;
  return parts.every((part) => {
    const at = text.indexOf(part, from);
    from = at + part.length;
    return at >= 0;
  });
}

/** Whether a test holds this text, a phrase of it, or what the template makes. */
function isCompared(literal: string, { text, strings }: Demand): boolean {
  if (literal.length < 3 || literal.length > MAX_LITERAL || /^\.{1,2}\/|^node:/.test(literal)) return false;
  if (strings.includes(literal)) return true;
  const fixed = literal.split(PLACEHOLDER);
  if (fixed.length > 1 && fixed.join('').length >= MIN_TEMPLATE && strings.some((each) => holdsInOrder(each, fixed)))
    return true;
  const phrases = fixed.flatMap((part) => part.split('\\n')).map((phrase) => phrase.trim());
  if (phrases.some((phrase) => phrase.length >= MIN_PHRASE && text.includes(phrase))) return true;
  return strings.some((each) => each.length >= MIN_PHRASE && each.includes(' ') && literal.includes(each));
}

/** Those of the words that the source already had, so that the agent can find them. */
async function knownAtBase({ gitDir, base }: TaskPart, words: readonly string[]): Promise<Set<string>> {
  const [wanted, known] = [new Set(words), new Set<string>()];
  const tree = wanted.size > 0 ? [...(await listTree(gitDir, base))] : [];
  const oids = tree.filter(([path]) => isCode(path) && kindOfFile(path) === 'source').map(([, { oid }]) => oid);
  for (let start = 0; start < oids.length && known.size < wanted.size; start += FILES_PER_READ) {
    for (const blob of await readObjects(gitDir, oids.slice(start, start + FILES_PER_READ))) {
      for (const word of blob?.toString().match(NAME) ?? []) if (wanted.has(word)) known.add(word);
    }
  }
  return known;
}
