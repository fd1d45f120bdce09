import type { Node } from 'web-tree-sitter';
import { type Demand, demandOf, MARK } from '../../shared/failing.ts';
import { ancestor, field, parts, stringValue } from '../../shared/nodes.ts';

/** In a probe, what the runner gives to a test. */
export const CONTEXT = `${MARK}t`;
/** In a probe, `require`, which a module has to make first. */
export const LOAD = `${MARK}load`;

const WORD = `"${MARK}"`;
/** The value, and what is expected of it. */
const REFUSED: Record<Demand, [string, string?]> = {
  equal: ['1', WORD],
  unequal: [WORD, WORD],
  true: ['undefined'],
  false: [WORD],
  error: ['function () {}'],
  contains: ['"a"', WORD],
  greater: ['1', '2'],
  less: ['2', '1'],
};
const BUILT_IN = /^(node:)?assert(\/strict)?$/;
const ASSERTS = /(^|[/:-])(assert|chai|should)(\/strict)?$/;

export interface Site {
  node: Node;
  /** Code that makes the same assertion of other values. */
  of(value: string, expected: string): string;
  refused: [string, string?];
  /** The value that it compares for equality. */
  compared?: Node;
  /** The same for another file. */
  lent?: Site['of'];
}

export interface Binding {
  module: string;
  /** What is taken from the module, as `.strict`. */
  member: string;
  isTopLevel: boolean;
}

function required(text: string): Omit<Binding, 'isTopLevel'> | undefined {
  const [, module, member = ''] = /^require\(['"]([^'"]+)['"]\)((?:\.\w+)*)$/.exec(text) ?? [];
  return module ? { module, member } : undefined;
}

/** What each imported name stands for, and whether the whole file can use it. */
export function bindingsIn(root: Node): Map<string, Binding> {
  const bindings = new Map<string, Binding>();
  for (const node of root.descendantsOfType(['import_statement', 'variable_declarator'])) {
    const source = field(node, 'source');
    const from = source ? { module: stringValue(source), member: '' } : required(field(node, 'value')?.text ?? '');
    const names = from && (source ? parts(node)[0] : field(node, 'name'));
    if (!from || !names) continue;
    const isTopLevel = !ancestor(node, ['statement_block']);
    for (const name of names.descendantsOfType(['identifier', 'shorthand_property_identifier_pattern'])) {
      const taken = name.type === 'identifier' ? (field(name.parent, 'key') ?? field(name.parent, 'name')) : name;
      const member = taken && names.type !== 'identifier' ? `.${taken.text}` : '';
      bindings.set(name.text, { module: from.module, member: from.member + member, isTopLevel });
    }
  }
  return bindings;
}

function refusedBy(name: string): [string, string?] | undefined {
  // Of tap's and tape's, `error` demands that there is none.
  const demand = name === 'error' ? 'false' : demandOf(name);
  if (demand === 'contains' && name.includes('atch')) return ['"a"', `/${MARK}/`];
  return demand && REFUSED[demand];
}

/** `assert.equal(a, b)`, `equal(a, b)` or `t.equal(a, b)`. */
function callSite(node: Node, bindings: Map<string, Binding>, contexts: ReadonlySet<string>): Site | undefined {
  const callee = field(node, 'function')?.text ?? '';
  const [, head = '', rest = ''] = /^(require\([^()]*\)|[\w$]+)((?:\.\w+)*)$/.exec(callee) ?? [];
  const binding = contexts.has(head) ? undefined : (bindings.get(head) ?? required(head));
  const isContext = contexts.has(head) && rest !== '';
  if (!isContext && head !== 'assert' && !ASSERTS.test(binding?.module ?? '')) return undefined;
  const path = `${binding?.member ?? ''}${rest}`;
  const name = /\.(?!assert$|strict$|default$)(\w+)$/.exec(path)?.[1] ?? 'ok';
  const refused = refusedBy(name);
  if (!refused) return undefined;
  const calling =
    (text: string): Site['of'] =>
    (value, expected) =>
      `${text}(${[value, expected, WORD].filter(Boolean).join(', ')})`;
  const isBuiltIn = binding && BUILT_IN.test(binding.module);
  const lent = isContext ? CONTEXT + rest : isBuiltIn && `${LOAD}("${binding.module}")${path}`;
  const isInScope = !isContext && bindings.get(head)?.isTopLevel !== false;
  return {
    node,
    of: calling((!isInScope && lent) || callee),
    lent: lent ? calling(lent) : undefined,
    refused,
    compared: demandOf(name) === 'equal' ? parts(field(node, 'arguments'))[0] : undefined,
  };
}

/** `expect(a).to.equal(b)` or `a.should.be.true`, from the node that is `expect(a)` or `a.should`. */
function chainSite(start: Node): Site | undefined {
  const isShould = field(start, 'property')?.text === 'should';
  const opener = field(start, 'function')?.text ?? '';
  if (!isShould && !/^(\w+\.)?expect$/.test(opener)) return undefined;
  let node = start;
  const words: string[] = [];
  for (; node.parent?.type === 'member_expression'; node = node.parent)
    words.push(field(node.parent, 'property')?.text ?? '');
  const isCalled = node.parent?.type === 'call_expression';
  const name = words.at(-1) ?? '';
  const refused = refusedBy(name);
  // A promise's assertion fails only when it is awaited.
  if (!refused || words.some((word) => /^(not|resolves|rejects|eventually)$/.test(word))) return undefined;
  const subject = isShould ? field(start, 'object') : parts(field(start, 'arguments'))[0];
  return {
    node,
    of: (value, expected) =>
      `${isShould ? `(${value}).should` : `${opener}(${value})`}.${words.join('.')}${isCalled ? `(${expected})` : ''}`,
    refused,
    compared: demandOf(name) === 'equal' && !isShould ? subject : undefined,
  };
}

/** The assertions of a file, in its order. `contexts` are its names for what the runner gives to a test. */
export function sitesIn(root: Node, bindings: Map<string, Binding>, contexts: ReadonlySet<string>): Site[] {
  return root
    .descendantsOfType(['call_expression', 'member_expression'])
    .flatMap((node) => chainSite(node) ?? callSite(node, bindings, contexts) ?? []);
}
