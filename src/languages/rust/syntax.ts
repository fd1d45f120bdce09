import type { Node } from 'web-tree-sitter';
import type { Definition, Outline } from '../shared/facts.ts';
import {
  ancestor,
  bareType,
  comment,
  define,
  field,
  identifier,
  isComment,
  lineOf,
  member,
  nodesAbove,
  noteField,
  partOfType,
  parts,
  required,
  stringLiteral,
  subscript,
  type Visitor,
  type Visitors,
} from '../shared/nodes.ts';
import { DEBUG_LOGGING, type Syntax, startingWith, words } from '../shared/syntax.ts';

const OWNERS = ['impl_item', 'trait_item', 'struct_item', 'enum_item', 'union_item'];

const isPub = (node: Node): boolean => partOfType(node, 'visibility_modifier')?.text === 'pub';

function attributesOf(node: Node): string {
  let text = '';
  for (const above of nodesAbove(node)) {
    if (above.type === 'attribute_item') text += above.text;
    else if (!isComment(above)) break;
  }
  return text;
}

function item(kind: Definition['kind']): Visitor {
  return (node, outline) => {
    const name = field(node, 'name')?.text;
    if (!name || ancestor(node, ['block'])) return;
    const holder = ancestor(node, OWNERS);
    const owner = bareType(field(holder, 'type') ?? field(holder, 'name'));
    // What a trait or an enum holds is as visible as it is.
    const inherits = holder?.type === 'trait_item' || holder?.type === 'enum_item' || field(holder, 'trait');
    const parameters = parts(field(node, 'parameters'))
      .flatMap((part) => (part.type === 'parameter' ? [required(field(part, 'pattern')?.text ?? '_')] : []))
      .filter((parameter) => parameter.name !== 'self');
    const attributes = attributesOf(node);
    define(outline, node, {
      name,
      kind: kind === 'function' && owner ? 'method' : kind,
      owner,
      public: isPub(node) || Boolean(inherits) || attributes.includes('macro_export'),
      serialName: /\brename\s*=\s*"([^"]+)"/.exec(attributes)?.[1],
      ...(field(node, 'parameters') && { parameters }),
      ...(node.type === 'macro_definition' && { body: node.children[2] }),
    });
  };
}

/** Spells out `a::{b, c::d as e}`. */
function useTree(node: Node | undefined, prefix: string[], visit: (path: string[], alias?: string) => void): void {
  const segments = (path: Node | undefined): string[] => [...prefix, ...(path?.text.split(/\s*::\s*/) ?? [])];
  if (node?.type === 'use_list') for (const part of parts(node)) useTree(part, prefix, visit);
  else if (node?.type === 'scoped_use_list') useTree(field(node, 'list'), segments(field(node, 'path')), visit);
  else if (node?.type === 'use_as_clause') visit(segments(field(node, 'path')), field(node, 'alias')?.text);
  else if (node) visit(node.type === 'self' ? prefix : segments(node));
}

function useDeclaration(node: Node, outline: Outline): void {
  useTree(field(node, 'argument'), [], (path, alias) => {
    const name = path.at(-1) ?? '';
    const from = path.length > 1 ? { module: path.slice(0, -1).join('::'), name } : { module: name };
    outline.imports.push({ ...from, local: name === '*' ? undefined : (alias ?? name), line: lineOf(node) });
    if (isPub(node)) outline.exports.push(alias ?? name);
  });
}

const visitors: Visitors = {
  function_item: item('function'),
  function_signature_item: item('function'),
  macro_definition: item('function'),
  struct_item: item('class'),
  union_item: item('class'),
  enum_item: item('enum'),
  trait_item: item('interface'),
  type_item: item('type'),
  const_item: item('variable'),
  static_item: item('variable'),
  mod_item: item('module'),
  field_declaration: item('field'),
  enum_variant: item('field'),
  identifier,
  type_identifier: identifier,
  field_expression: member('value', 'field'),
  scoped_identifier: member('path', 'name'),
  scoped_type_identifier: member('path', 'name'),
  struct_expression(node, outline) {
    const type = field(node, 'name');
    if (type?.type === 'type_identifier') outline.uses.push({ name: type.text, line: lineOf(type) });
  },
  index_expression: subscript((node) => parts(node)[1]),
  field_initializer: (node, outline) => noteField(outline, field(node, 'field'), 'write'),
  shorthand_field_initializer: (node, outline) => noteField(outline, parts(node)[0], 'write'),
  field_pattern: (node, outline) => noteField(outline, field(node, 'name'), 'read'),
  string_literal: stringLiteral,
  raw_string_literal: stringLiteral,
  line_comment: comment,
  block_comment: comment,
};

export const rust: Syntax = {
  grammar: () => 'rust',
  imports: { use_declaration: useDeclaration },
  visitors,
  // A branch or a loop is an expression statement too, but has no semicolon and is dealt with as what it is.
  query: String.raw`${DEBUG_LOGGING}
    [(type_parameters) (type_arguments)] @inert
    ([(attribute_item) (inner_attribute_item)] @inert
      (#match? @inert "^#!?\\[(allow|deny|warn|doc|inline|must_use|deprecated|cfg\\(test|test\\b)"))
    ((attribute_item) @_above . (_) @inert (#match? @_above "^#\\[(cfg\\(test\\)|test)\\]"))
    ((use_declaration) @import (#not-match? @import "^pub\\b"))
    (function_item) @function
    (if_expression) @branch
    [(expression_statement ";") (match_arm)] @removable
    (binary_expression) @operation
    ["true" "false"] @boolean
    [(string_content) (escape_sequence)] @text
    [(shorthand_field_initializer) (shorthand_field_identifier)] @shorthand
    [(integer_literal) (float_literal)] @number`,
  emptied: (node, body) => startingWith(body, `if true { ${field(node, 'return_type') ? 'panic!()' : 'return'} }`),
  never: (condition) => `false && (${condition})`,
  emptyStatement: '{}',
  sharesPackage: true,
  constructorName: 'new',
  dictated: { 'top-level': ['main'], member: words('default new from into fmt next Error') },
};
