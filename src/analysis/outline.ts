import type { Node } from 'web-tree-sitter';
import { remember } from '../common/memory.ts';
import { oneLine } from '../common/text.ts';
import { languageFor } from '../languages/index.ts';
import type { Import, Literal, Outline } from '../languages/shared/facts.ts';
import { keysIn, routesIn } from '../languages/shared/literals.ts';
import { lineOf, type Visitors } from '../languages/shared/nodes.ts';
import type { Syntax } from '../languages/shared/syntax.ts';
import { loadTreeReader } from './parse.ts';

const MOST_ERRORS = 20;

export function canOutline(file: string): boolean {
  return languageFor(file)?.syntax !== undefined;
}

function errorsIn(root: Node): Literal[] {
  const errors: Literal[] = [];
  const pending = root.hasError ? [root] : [];
  for (let node = pending.pop(); node && errors.length < MOST_ERRORS; node = pending.pop()) {
    if (node.isMissing) errors.push({ text: `missing ${node.type}`, line: lineOf(node) });
    else if (node.isError) errors.push({ text: `unexpected ${oneLine(node.text, 40)}`, line: lineOf(node) });
    else {
      const faulty = node.children.filter((child) => child.hasError || child.isMissing);
      // What is missing may be a token that the tree does not show, such as the end of a line.
      if (faulty.length === 0) errors.push({ text: `incomplete ${node.type}`, line: lineOf(node) });
      pending.push(...faulty.reverse());
    }
  }
  return errors;
}

function visit(root: Node, visitors: Visitors): Outline {
  const outline: Outline = {
    definitions: [],
    exports: [],
    imports: [],
    uses: [],
    fields: [],
    strings: [],
    patterns: [],
    routes: [],
    comments: [],
    errors: errorsIn(root),
  };
  for (const node of root.descendantsOfType(Object.keys(visitors))) visitors[node.type]?.(node, outline);
  return outline;
}

function read(root: Node, { imports, visitors, isExported = (definition) => definition.public }: Syntax): Outline {
  const outline = visit(root, { ...imports, ...visitors });
  const reachable = outline.definitions.filter((definition) => !definition.owner && isExported(definition));
  outline.exports = [...new Set([...outline.exports, ...reachable.map(({ name }) => name)])];
  outline.fields = outline.fields.concat(keysIn(outline));
  outline.routes = outline.routes.concat(routesIn(outline));
  return outline;
}

/**
 * What a file defines, imports and uses. The name gives the language; undefined for any other language, and for a
 * huge or absurdly nested file. A file with syntax errors still gives what can be read of it. The grammars are more lenient than
 * compilers in places and lag behind them in others, so `errors` is a hint, not a verdict.
 */
export async function outlineOf(file: string, text: string): Promise<Outline | undefined> {
  return (await loadOutliner([file]))(file, text);
}

export type Outliner = (file: string, text: string) => Outline | undefined;

/** Loads the grammars that these files need, and gives an `outlineOf` for them that does not have to be awaited. */
export async function loadOutliner(files: Iterable<string>): Promise<Outliner> {
  const readTree = await loadTreeReader(files);
  return (file, text) => readTree(file, text, read);
}

/** The same for the imports alone, for those who read a whole repository. A file that has no outline has none. */
export async function loadImportReader(files: Iterable<string>): Promise<(file: string, text: string) => Import[]> {
  const readTree = await loadTreeReader(files);
  const importsIn = (file: string, text: string): Import[] =>
    readTree(file, text, (root, syntax) => visit(root, syntax.imports).imports) ?? [];
  return (file, text) => remember(importsIn, `${file}\0${text}`, () => importsIn(file, text));
}
