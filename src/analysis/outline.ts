import { createRequire } from 'node:module';
import type { Node, Parser } from 'web-tree-sitter';
import { oneLine } from '../common/text.ts';
import { languageFor, languageOfFile } from '../languages/index.ts';
import { javascript } from '../languages/javascript/syntax.ts';
import type { Literal, Outline } from '../languages/shared/facts.ts';
import { keysIn, routesIn } from '../languages/shared/literals.ts';
import { lineOf, type Visitors } from '../languages/shared/nodes.ts';

/** Anything longer is generated, and would only cost time. */
const LONGEST_SOURCE = 1_000_000;
/** No one writes deeper, and a chain of calls costs time and memory by the square of its depth. */
const DEEPEST_TREE = 400;
const MOST_ERRORS = 20;

let runtime: Promise<typeof import('web-tree-sitter')> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function loadParser(grammar: string): Promise<Parser> {
  runtime ??= import('web-tree-sitter').then(async (module) => {
    await module.Parser.init();
    return module;
  });
  const { Parser, Language } = await runtime;
  const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(file));
}

function parserFor(grammar: string): Promise<Parser> {
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  return parser;
}

const grammarOf = (file: string): string => (file.endsWith('.tsx') ? 'tsx' : (languageOfFile(file) ?? ''));

export function canOutline(file: string): boolean {
  return languageFor(file)?.syntax !== undefined;
}

function isTooDeep(root: Node): boolean {
  let level = [root];
  for (let left = DEEPEST_TREE; left > 0 && level.length > 0; left--) {
    level = level.flatMap((node) => node.namedChildren.filter((child) => child.descendantCount >= left));
  }
  return level.length > 0;
}

function withTree<T>(parser: Parser | undefined, text: string, use: (root: Node) => T): T | undefined {
  const tree = text.length > LONGEST_SOURCE ? undefined : parser?.parse(text);
  try {
    return !tree || isTooDeep(tree.rootNode) ? undefined : use(tree.rootNode);
  } finally {
    tree?.delete();
  }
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

function read(root: Node, language: string, visitors: Visitors): Outline {
  const outline: Outline = {
    definitions: [],
    exports: [],
    imports: [],
    uses: [],
    fields: [],
    strings: [],
    routes: [],
    comments: [],
    errors: errorsIn(root),
  };
  for (const node of root.descendantsOfType(Object.keys(visitors))) visitors[node.type]?.(node, outline);
  // Only JavaScript exports by statement; Python hides nothing.
  const topLevel = visitors === javascript ? [] : outline.definitions.filter(({ owner }) => !owner);
  const reachable = topLevel.filter((definition) => definition.public || language === 'python');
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
  const loaded = new Map<string, Parser>();
  for (const grammar of new Set([...files].filter(canOutline).map(grammarOf)))
    loaded.set(grammar, await parserFor(grammar));
  return (file, text) => {
    const language = languageOfFile(file) ?? '';
    const visitors = languageFor(file)?.syntax;
    return visitors && withTree(loaded.get(grammarOf(file)), text, (root) => read(root, language, visitors));
  };
}

/** For what an outline does not hold. No node outlives `read`. Undefined where `outlineOf` is. */
export async function readTree<T>(file: string, text: string, read: (root: Node) => T): Promise<T | undefined> {
  return canOutline(file) ? withTree(await parserFor(grammarOf(file)), text, read) : undefined;
}
