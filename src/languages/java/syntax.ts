import type { Node } from 'web-tree-sitter';
import { oneLine } from '../../common/text.ts';
import type { Definition, Outline, Parameter } from '../shared/facts.ts';
import {
  ancestor,
  callWith,
  comment,
  define,
  field,
  identifier,
  lineOf,
  member,
  noteField,
  partOfType,
  parts,
  required,
  stringLiteral,
  type Visitor,
  type Visitors,
} from '../shared/nodes.ts';
import { DEBUG_LOGGING, type Syntax, startingWith, words } from '../shared/syntax.ts';

const TYPES = ['class', 'interface', 'enum', 'record', 'annotation_type'].map((kind) => `${kind}_declaration`);

function parametersOf(list: Node): Parameter[] {
  return parts(list).map((part) => {
    if (part.type !== 'spread_parameter') return required(field(part, 'name')?.text ?? '_');
    return { name: parts(part).at(-1)?.text ?? '_', optional: true, rest: 'positional' };
  });
}

function declare(node: Node, outline: Outline, kind: Definition['kind'], named: Node = node): void {
  const name = field(named, 'name')?.text;
  if (!name || ancestor(node, ['block', 'constructor_body', 'object_creation_expression'])) return;
  const holder = ancestor(node, TYPES);
  const modifiers = partOfType(node, 'modifiers');
  const implied = holder?.type === 'interface_declaration' || ['enum_constant', 'formal_parameter'].includes(node.type);
  const list = field(node, 'parameters');
  define(outline, node, {
    name,
    kind,
    owner: field(holder, 'name')?.text,
    public: partOfType(modifiers, 'public') !== undefined || (implied && !partOfType(modifiers, 'private')),
    serialName: /@(?:JsonProperty|SerializedName)\((?:value\s*=\s*)?"([^"]+)"/.exec(modifiers?.text ?? '')?.[1],
    ...(list && { parameters: parametersOf(list) }),
  });
}

const declaration =
  (kind: Definition['kind']): Visitor =>
  (node, outline) =>
    declare(node, outline, kind);

const fields: Visitor = (node, outline) => {
  for (const declarator of node.childrenForFieldName('declarator')) declare(node, outline, 'field', declarator);
};

const visitors: Visitors = {
  class_declaration: declaration('class'),
  record_declaration(node, outline) {
    declare(node, outline, 'class');
    for (const component of parts(field(node, 'parameters'))) declare(component, outline, 'field');
  },
  interface_declaration: declaration('interface'),
  annotation_type_declaration: declaration('interface'),
  enum_declaration: declaration('enum'),
  enum_constant: declaration('field'),
  method_declaration: declaration('method'),
  constructor_declaration: declaration('method'),
  annotation_type_element_declaration: declaration('field'),
  element_value_pair: (node, outline) => noteField(outline, field(node, 'key'), 'write'),
  field_declaration: fields,
  constant_declaration: fields,
  identifier(node, outline) {
    if (node.parent?.type !== 'scoped_identifier') identifier(node, outline);
  },
  annotation(node, outline) {
    outline.uses.push({ name: field(node, 'name')?.text ?? '', line: lineOf(node) });
  },
  type_identifier: identifier,
  field_access: member('object', 'field'),
  method_invocation(node, outline) {
    const [name, receiver] = [field(node, 'name'), field(node, 'object')];
    if (!name) return;
    const call = callWith(field(node, 'arguments'));
    outline.uses.push({ name: name.text, receiver: receiver && oneLine(receiver.text), call, line: lineOf(name) });
  },
  string_literal: stringLiteral,
  line_comment: comment,
  block_comment: comment,
};

function importDeclaration(node: Node, outline: Outline): void {
  const path = parts(node)[0]?.text.split('.') ?? [];
  const name = partOfType(node, 'asterisk') ? undefined : path.pop();
  outline.imports.push({ module: path.join('.'), name: name ?? '*', local: name, line: lineOf(node) });
}

export const java: Syntax = {
  grammar: () => 'java',
  imports: { import_declaration: importDeclaration },
  visitors,
  query: `${DEBUG_LOGGING}
    [(type_parameters) (type_arguments) (marker_annotation)] @inert
    (import_declaration) @import
    [(method_declaration) (constructor_declaration)] @function
    [(if_statement) (ternary_expression)] @branch
    [(expression_statement) (throw_statement) (switch_rule) (switch_block_statement_group)] @removable
    (binary_expression) @operation
    [(true) (false)] @boolean
    [(string_fragment) (multiline_string_fragment) (escape_sequence)] @text
    (decimal_integer_literal) @number`,
  emptied(node, body) {
    const type = field(node, 'type')?.type;
    return type
      ? startingWith(body, `if (true) ${type === 'void_type' ? 'return;' : 'throw new Error();'}`)
      : undefined;
  },
  never: (condition) => `(false && (${condition}))`,
  emptyStatement: '{}',
  sharesPackage: true,
  dictated: { member: words('main toString hashCode equals next'), parameter: ['args'], read: ['length'] },
  testTitle: /@DisplayName\(\s*"$/,
  testLibrary: /^Assert(ions)?\./,
};
