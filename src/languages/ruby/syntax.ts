import path from 'node:path/posix';
import type { Node } from 'web-tree-sitter';
import { oneLine } from '../../common/text.ts';
import type { Call, Definition, Outline, Parameter } from '../shared/facts.ts';
import {
  ancestor,
  bareType,
  comment,
  define,
  field,
  isField,
  isString,
  lineOf,
  nodesAbove,
  parts,
  stringLiteral,
  stringValue,
  type Visitors,
} from '../shared/nodes.ts';
import { inPlaceOf, type Syntax, words } from '../shared/syntax.ts';

const METHODS = ['method', 'singleton_method'];
const SPLATS = ['splat_argument', 'hash_splat_argument', 'forward_argument'];

const ownerOf = (node: Node): string | undefined => bareType(field(ancestor(node, ['class', 'module']), 'name'));

/** The name that a symbol, a key or a plain string spells. */
function spelled(node: Node | undefined): string | undefined {
  if (node && isString(node)) return stringValue(node);
  return node?.type.endsWith('_symbol') ? node.text.replace(/^:/, '') : undefined;
}

function parameterOf(node: Node): Parameter[] {
  const name = field(node, 'name')?.text ?? node.text;
  if (node.type === 'block_parameter') return [];
  if (node.type === 'hash_splat_parameter') return [{ name, optional: true, rest: 'keyword' }];
  if (/^(splat|forward)_parameter$/.test(node.type)) return [{ name, optional: true, rest: 'positional' }];
  const optional = field(node, 'value') !== undefined;
  return [{ name, optional, ...(node.type === 'keyword_parameter' && { keywordOnly: true }) }];
}

function isPublic(node: Node): boolean {
  const isHiding = (word: string | undefined): boolean => word === 'private' || word === 'protected';
  if (node.parent?.type === 'argument_list') return !isHiding(field(node.parent.parent, 'method')?.text);
  if (node.type === 'singleton_method') return true;
  for (const { text, type } of nodesAbove(node)) {
    if (type === 'identifier' && (text === 'public' || isHiding(text))) return text === 'public';
  }
  return true;
}

function declare(
  outline: Outline,
  node: Node,
  name: string | undefined,
  more: Pick<Definition, 'kind' | 'parameters'>,
) {
  if (!name || ancestor(node, METHODS)) return;
  const isMember = more.kind === 'method' || more.kind === 'field';
  define(outline, node, { name, owner: ownerOf(node), public: !isMember || isPublic(node), ...more });
}

function method(node: Node, outline: Outline): void {
  const parameters = parts(field(node, 'parameters')).flatMap(parameterOf);
  declare(outline, node, field(node, 'name')?.text, { kind: ownerOf(node) ? 'method' : 'function', parameters });
}

function callOf(node: Node): Call {
  const given = parts(field(node, 'arguments'));
  const plain = given.filter(({ type }) => !['pair', 'block_argument', ...SPLATS].includes(type));
  return {
    arguments: plain.map(({ text }) => oneLine(text)),
    keywords: given.flatMap((each) => (each.type === 'pair' && spelled(field(each, 'key'))) || []),
    spread: given.some(({ type }) => SPLATS.includes(type)),
  };
}

function noteImport(node: Node, outline: Outline): void {
  const name = field(node, 'method')?.text ?? '';
  const target = parts(field(node, 'arguments')).at(-1);
  if (!/^(require(_relative)?|autoload)$/.test(name) || !target || !isString(target)) return;
  const written = stringValue(target);
  const module = name === 'require_relative' && !written.startsWith('.') ? `./${written}` : written;
  outline.imports.push({ module, name: '*', line: lineOf(node) });
}

function call(node: Node, outline: Outline): void {
  noteImport(node, outline);
  const [name, receiver] = [field(node, 'method'), field(node, 'receiver')];
  if (!name) return;
  const line = lineOf(name);
  const given = parts(field(node, 'arguments')).map(spelled);
  if (!receiver && /^attr_(reader|writer|accessor)$/.test(name.text)) {
    for (const each of given) declare(outline, node, each, { kind: 'field' });
  } else if (!receiver && /^(alias|define)_method$/.test(name.text)) {
    declare(outline, node, given[0], { kind: 'method' });
  } else if (node.parent?.type.includes('assignment') && isField(node, 'left')) {
    outline.fields.push({ name: name.text, access: 'write', line });
  } else outline.uses.push({ name: name.text, receiver: receiver && oneLine(receiver.text), call: callOf(node), line });
}

function bareName(node: Node, outline: Outline): void {
  if (isField(node, 'name') || isField(node, 'method') || node.parent?.type.endsWith('_parameters')) return;
  if (!(node.parent?.type === 'assignment' && isField(node, 'left')))
    outline.uses.push({ name: node.text, line: lineOf(node) });
}

function noteKey(outline: Outline, key: Node | undefined, access: 'write' | 'read'): void {
  const name = spelled(key);
  if (key && name) outline.fields.push({ name, access, line: lineOf(key) });
}

const visitors: Visitors = {
  method,
  singleton_method: method,
  class: (node, outline) => declare(outline, node, bareType(field(node, 'name')), { kind: 'class' }),
  module: (node, outline) => declare(outline, node, bareType(field(node, 'name')), { kind: 'module' }),
  alias: (node, outline) => declare(outline, node, field(node, 'name')?.text.replace(/^:/, ''), { kind: 'method' }),
  assignment(node, outline) {
    const left = field(node, 'left');
    if (left?.type === 'constant') declare(outline, node, left.text, { kind: 'variable' });
  },
  call,
  identifier: bareName,
  constant: bareName,
  scope_resolution(node, outline) {
    const [name, scope] = [field(node, 'name'), field(node, 'scope')];
    if (!name || isField(node, 'name')) return;
    outline.uses.push({ name: name.text, receiver: scope && oneLine(scope.text), line: lineOf(name) });
  },
  element_reference(node, outline) {
    const isWritten = node.parent?.type.includes('assignment') && isField(node, 'left');
    noteKey(outline, parts(node)[1], isWritten ? 'write' : 'read');
  },
  pair: (node, outline) => noteKey(outline, field(node, 'key'), 'write'),
  string: stringLiteral,
  // In a list a symbol is data, such as a command. Elsewhere it mostly names a method or a key.
  simple_symbol(node, outline) {
    if (node.parent?.type === 'array') outline.strings.push({ text: node.text.slice(1), line: lineOf(node) });
  },
  regex(node, outline) {
    outline.patterns.push({ text: node.text.replace(/^(\/|%r.)|.[a-z]*$/gs, ''), line: lineOf(node) });
  },
  comment,
};

export const ruby: Syntax = {
  grammar: () => 'ruby',
  imports: { call: noteImport },
  visitors,
  query: String.raw`
    ((call) @inert (#match? @inert "^[\\w.@:]*logger\\.(debug|trace)\\b"))
    ((call method: (identifier) @_name) @import (#match? @_name "^require(_relative)?$"))
    [(method) (singleton_method)] @function
    [(if) (elsif) (if_modifier) (conditional)] @branch
    (method (body_statement [(call) (assignment) (operator_assignment)] @removable))
    (then [(call) (assignment) (operator_assignment)] @removable)
    [(when) (pair)] @removable
    (binary) @operation
    [(true) (false)] @boolean
    [(string_content) (heredoc_content) (escape_sequence)] @text
    [(integer) (float)] @number`,
  emptied: (_, body) => (/^(nil|raise NotImplementedError.*)$/.test(body.text) ? undefined : inPlaceOf(body, 'nil')),
  never: (condition) => `(false && (${condition}))`,
  emptyStatement: 'nil',
  // All that is loaded shares one space of names.
  sharesPackage: true,
  constructorName: 'initialize',
  dictated: {
    member: words('initialize new call each to_s to_a to_h inspect hash eql? method_missing setup teardown'),
  },
  testTitle: /\b(it|specify|test|should|describe|context)[ (]+["']$/,
  testLibrary: /^(RSpec|Minitest)\./,
  modules: {
    pathOf: (file) => file.replace(/\.rb$/, ''),
    leadsTo: (module, from, target) =>
      module.startsWith('.') ? path.join(from, '..', module) === target : target.endsWith(`/${module}`),
  },
};
