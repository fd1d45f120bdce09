import path from 'node:path/posix';
import type { Node } from 'web-tree-sitter';
import type { Definition, Outline, Parameter } from '../shared/facts.ts';
import {
  ancestor,
  bareType,
  comment,
  commentAbove,
  define,
  field,
  identifier,
  lineOf,
  member,
  noteField,
  parts,
  required,
  stringLiteral,
  stringValue,
  subscript,
  type Visitor,
  type Visitors,
} from '../shared/nodes.ts';
import { DEBUG_LOGGING, type Syntax, startingWith, words } from '../shared/syntax.ts';

const isPublic = (name: string): boolean => /^\p{Lu}/u.test(name);

function parametersOf(node: Node): Parameter[] {
  return parts(field(node, 'parameters')).flatMap((part): Parameter[] => {
    const names = part.childrenForFieldName('name').flatMap((name) => (name.isNamed ? [name.text] : []));
    if (part.type.startsWith('variadic')) return [{ name: names[0] ?? '_', optional: true, rest: 'positional' }];
    return (names.length > 0 ? names : ['_']).map(required);
  });
}

function declare(
  outline: Outline,
  node: Node,
  kind: Definition['kind'],
  more: Partial<Definition> & { body?: Node },
): void {
  if (ancestor(node, ['block'])) return;
  // A lone type, constant or variable has its comment above the keyword.
  const doc =
    commentAbove(node) ?? (node.parent?.type.endsWith('_declaration') ? commentAbove(node.parent) : undefined);
  for (const { text: name, isNamed } of node.childrenForFieldName('name')) {
    // The blank identifier defines nothing.
    if (isNamed && name !== '_') define(outline, node, { name, kind, public: isPublic(name), doc, ...more });
  }
}

const ownerOf = (node: Node): string | undefined => field(ancestor(node, ['type_spec']), 'name')?.text;

const typeSpec: Visitor = (node, outline) => {
  const type = field(node, 'type');
  const kind = type?.type === 'struct_type' ? 'class' : type?.type === 'interface_type' ? 'interface' : 'type';
  declare(outline, node, kind, { body: kind === 'type' ? undefined : type?.children[1] });
};

const variable: Visitor = (node, outline) => declare(outline, node, 'variable', {});

const visitors: Visitors = {
  function_declaration: (node, outline) => declare(outline, node, 'function', { parameters: parametersOf(node) }),
  method_declaration(node, outline) {
    const owner = bareType(field(parts(field(node, 'receiver'))[0], 'type'));
    declare(outline, node, 'method', { owner, parameters: parametersOf(node) });
  },
  method_elem: (node, outline) =>
    declare(outline, node, 'method', { owner: ownerOf(node), parameters: parametersOf(node) }),
  type_spec: typeSpec,
  type_alias: typeSpec,
  const_spec: variable,
  var_spec: variable,
  field_declaration(node, outline) {
    const serialName = /\b(?:json|yaml|xml|toml|db):\\?"([^",\\]+)/.exec(field(node, 'tag')?.text ?? '')?.[1];
    const owner = ownerOf(node);
    if (owner && !ancestor(node, ['block'])) declare(outline, node, 'field', { owner, serialName });
    // A struct without a name is still a shape on the wire, though which way it travels is not known.
    else if (serialName) outline.fields.push({ name: serialName, access: 'write', line: lineOf(node) });
  },
  identifier,
  type_identifier: identifier,
  selector_expression: member('operand', 'field'),
  qualified_type: member('package', 'name'),
  index_expression: subscript((node) => field(node, 'index')),
  keyed_element: (node, outline) => noteField(outline, parts(parts(node)[0])[0], 'write'),
  interpreted_string_literal: stringLiteral,
  raw_string_literal: stringLiteral,
  comment,
};

function importSpec(node: Node, outline: Outline): void {
  const quoted = field(node, 'path');
  if (!quoted) return;
  const module = stringValue(quoted);
  const local = field(node, 'name')?.text ?? path.basename(module.replace(/[/.]v\d+$/, ''));
  outline.imports.push({ module, ...(local === '.' ? { name: '*' } : { local }), line: lineOf(node) });
}

export const go: Syntax = {
  grammar: () => 'go',
  imports: { import_spec: importSpec },
  visitors,
  query: String.raw`${DEBUG_LOGGING}
    (type_arguments) @inert
    ((import_declaration) @import (#not-match? @import "\\b_ \""))
    [(function_declaration) (method_declaration)] @function
    (if_statement) @branch
    [(expression_statement) (assignment_statement) (defer_statement) (expression_case) (keyed_element)] @removable
    (binary_expression) @operation
    [(true) (false)] @boolean
    [(interpreted_string_literal_content) (raw_string_literal_content) (escape_sequence)] @text
    [(int_literal) (float_literal)] @number`,
  emptied: (node, body) => startingWith(body, `if true { ${field(node, 'result') ? 'panic(0)' : 'return'} };`),
  never: (condition) => `false && (${condition})`,
  emptyStatement: '',
  sharesPackage: true,
  dictated: {
    'top-level': words('main init'),
    member: words('Error String Unwrap ServeHTTP'),
    key: words('Handler Addr Timeout'),
  },
  testTitle: /\bt\.Run\(\s*["`]$/,
  testLibrary: /^(assert|require)\./,
  modules: {
    pathOf: (file) => path.dirname(file),
    leadsTo: (module, _, target) => module.endsWith(`/${path.basename(target)}`),
  },
};
