import type { Node } from 'web-tree-sitter';
import { field } from './nodes.ts';

/** How values get their names and are passed on, by the node types of a language's grammar. */
export interface Flow {
  /** What gives a value a name, with the field of each. */
  bindings: Record<string, readonly [to: string, from: string]>;
  /** What makes a list, a map or an object on the spot. */
  literals: readonly string[];
  /** What makes a function on the spot. */
  functions: readonly string[];
  /** The list of a call's arguments. */
  arguments: string;
  /** The method that calling a class runs, unless it has the class's name. */
  initialiser?: string;
  /** Whether a function can do without a parameter that has no default. */
  doesWithout?(parameter: string, body: string): boolean;
}

/** A value and where it goes, each as written. */
export interface Move {
  from: string;
  to: string;
}

export interface Moves {
  /** Values that get a name. What a callback is given comes from the function that calls it back. */
  bindings: (Move & { own: boolean })[];
  /** Arguments, and the function that is given them. */
  calls: Move[];
}

const LONGEST = 2000;
const textOf = (node: Node | undefined): string => node?.text.slice(0, LONGEST) ?? '';

function calleeOf(list: Node): string {
  const call = list.parent;
  return call ? call.text.slice(0, list.startIndex - call.startIndex).slice(-LONGEST) : '';
}

export function movesIn(root: Node, flow: Flow): Moves {
  const named = root.descendantsOfType(Object.keys(flow.bindings)).map((node) => {
    const [to, from] = flow.bindings[node.type]?.map((name) => field(node, name)) ?? [];
    return {
      to: textOf(to),
      from: textOf(from),
      own: [...flow.literals, ...flow.functions].includes(from?.type ?? ''),
    };
  });
  const calledBack = root.descendantsOfType([...flow.functions]).flatMap((node) => {
    const to = textOf(field(node, 'parameters') ?? field(node, 'parameter'));
    return node.parent?.type === flow.arguments ? [{ to, from: calleeOf(node.parent), own: false }] : [];
  });
  const calls = root.descendantsOfType(flow.arguments).map((list) => ({ from: textOf(list), to: calleeOf(list) }));
  return { bindings: [...named, ...calledBack], calls };
}
