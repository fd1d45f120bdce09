import { createRequire } from 'node:module';
import type { Node } from 'web-tree-sitter';
import { groupBy } from '../common/collections.ts';
import { once, remember } from '../common/memory.ts';
import { languageFor } from '../languages/index.ts';
import type { Mark, Syntax } from '../languages/shared/syntax.ts';

/** Anything longer is generated, and would only cost time. */
const LONGEST_SOURCE = 1_000_000;
/** No one writes deeper, and a chain of calls costs time and memory by the square of its depth. */
const DEEPEST_TREE = 400;

/** No node outlives the call. `marked` gives what the language's query marks, the outer node before the inner. */
export type Read<T> = (root: Node, syntax: Syntax, marked: (mark: Mark) => Node[]) => T;
export type TreeReader = <T>(file: string, text: string, read: Read<T>) => T | undefined;
type GrammarReader = <T>(text: string, syntax: Syntax, read: Read<T>) => T | undefined;

let runtime: Promise<typeof import('web-tree-sitter')> | undefined;
const grammars = new Map<string, Promise<GrammarReader>>();

function isTooDeep(root: Node): boolean {
  let level = [root];
  for (let left = DEEPEST_TREE; left > 0 && level.length > 0; left--) {
    level = level.flatMap((node) => node.namedChildren.filter((child) => child.descendantCount >= left));
  }
  return level.length > 0;
}

async function loadGrammar(name: string): Promise<GrammarReader> {
  runtime ??= import('web-tree-sitter').then(async (module) => {
    await module.Parser.init();
    return module;
  });
  const { Parser, Language, Query } = await runtime;
  const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`);
  const grammar = await Language.load(file);
  const parser = new Parser().setLanguage(grammar);
  const marksIn = (root: Node, query: string): Map<string, { node: Node }[]> => {
    const captures = remember(grammar, query, () => new Query(grammar, query)).captures(root);
    captures.sort((a, b) => a.node.startIndex - b.node.startIndex || b.node.endIndex - a.node.endIndex);
    return groupBy(captures, (capture) => capture.name);
  };
  return (text, syntax, read) => {
    const tree = text.length > LONGEST_SOURCE ? null : parser.parse(text);
    try {
      const root = tree?.rootNode;
      if (!root || isTooDeep(root)) return undefined;
      const marks = () => remember(root, 'marks', () => marksIn(root, syntax.query));
      return read(root, syntax, (mark) => (marks().get(mark) ?? []).map(({ node }) => node));
    } finally {
      tree?.delete();
    }
  };
}

/** Loads the grammars that these files need, and gives a `readTree` for them that does not have to be awaited. */
export async function loadTreeReader(files: Iterable<string>): Promise<TreeReader> {
  const loaded = new Map<string, GrammarReader>();
  for (const name of new Set([...files].flatMap((file) => languageFor(file)?.syntax?.grammar(file) ?? []))) {
    loaded.set(name, await once(grammars, name, () => loadGrammar(name)));
  }
  return (file, text, read) => {
    const syntax = languageFor(file)?.syntax;
    return syntax && loaded.get(syntax.grammar(file))?.(text, syntax, read);
  };
}

/** Undefined for a language whose syntax is unknown, and for a huge or absurdly nested file. */
export async function readTree<T>(file: string, text: string, read: Read<T>): Promise<T | undefined> {
  return (await loadTreeReader([file]))(file, text, read);
}
