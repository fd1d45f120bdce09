import path from 'node:path/posix';
import type { Node } from 'web-tree-sitter';
import { oneLine } from '../../common/text.ts';
import type { Definition, Outline, Parameter } from '../shared/facts.ts';
import { routeOf } from '../shared/literals.ts';
import {
  comment,
  commentAbove,
  define,
  field,
  identifier,
  lineOf,
  member,
  noteField,
  partOfType,
  parts,
  stringLiteral,
  subscript,
  type Visitors,
} from '../shared/nodes.ts';
import { DEBUG_LOGGING, inPlaceOf, type Syntax, startingWith, words } from '../shared/syntax.ts';
import {
  commonJsExport,
  EXPORTS_OBJECT,
  entryName,
  exportedLocals,
  isLoad,
  keyName,
  moduleVisitors,
} from './syntax-modules.ts';

const KINDS: Record<string, Definition['kind']> = {
  function_declaration: 'function',
  generator_function_declaration: 'function',
  function_signature: 'function',
  function_expression: 'function',
  generator_function: 'function',
  arrow_function: 'function',
  method_definition: 'function',
  method_signature: 'function',
  abstract_method_signature: 'function',
  class: 'class',
  class_declaration: 'class',
  abstract_class_declaration: 'class',
  interface_declaration: 'interface',
  enum_declaration: 'enum',
  type_alias_declaration: 'type',
  internal_module: 'module',
};

function parameter(node: Node): Parameter {
  const pattern = field(node, 'pattern') ?? field(node, 'left') ?? node;
  const rest = pattern.type === 'rest_pattern';
  const defaulted = node.type === 'assignment_pattern' || field(node, 'value') !== undefined;
  return {
    name: oneLine(pattern.text).replace(/^\.{3}/, ''),
    optional: rest || defaulted || node.type === 'optional_parameter',
    ...(rest && { rest: 'positional' }),
    ...(pattern.type === 'object_pattern' && { keys: parts(pattern).flatMap((entry) => entryName(entry) ?? []) }),
  };
}

function parametersOf(node: Node): Parameter[] {
  const lone = field(node, 'parameter');
  return (lone ? [lone] : parts(field(node, 'parameters'))).map(parameter).filter(({ name }) => name !== 'this');
}

interface Binding {
  name: string | undefined;
  owner?: string;
  public: boolean;
  /** The function, class or other value that gets the name. */
  value: Node | undefined;
  doc?: string;
}

function bind(outline: Outline, node: Node, { name, value, doc = commentAbove(node), ...rest }: Binding): void {
  if (!name) return;
  const known = KINDS[value?.type ?? ''];
  const callable = known === 'function' && value;
  const kind = rest.owner ? (callable ? 'method' : (known ?? 'field')) : (known ?? 'variable');
  const literal = [value, field(value, 'value')].find(
    (part) => part?.type === 'object' || part?.type === 'object_type',
  );
  const body = field(value, 'body') ?? literal;
  define(outline, node, { name, kind, ...rest, doc, body, ...(callable && { parameters: parametersOf(callable) }) });
  if (known === 'module') for (const statement of parts(body)) declare(outline, statement, name);
  else if (body && !callable && !(rest.owner && literal)) members(outline, body, name);
}

function members(outline: Outline, body: Node, owner: string | undefined): void {
  for (const node of parts(body)) {
    const name = entryName(node) ?? keyName(node.type === 'property_identifier' ? node : field(node, 'property'));
    if (!owner && node.type.startsWith('shorthand')) continue;
    const value = node.type in KINDS ? node : field(node, 'value');
    if (!owner && value?.type === 'identifier') continue;
    const hidden =
      /^[#_]/.test(name ?? '') || /private|protected/.test(partOfType(node, 'accessibility_modifier')?.text ?? '');
    bind(outline, node, { name, owner, public: !hidden, value });
  }
}

/** `exports.a = …`, `module.exports = …`, `A.b = …` and `A.prototype.b = …`. */
function assigned(outline: Outline, statement: Node, assignment: Node): void {
  const left = field(assignment, 'left');
  let value = field(assignment, 'right');
  while (value?.type === 'assignment_expression') value = field(value, 'right');
  if (left?.type !== 'member_expression' || !value || isLoad(value)) return;
  const object = field(left, 'object')?.text ?? '';
  const name = field(left, 'property')?.text;
  if (left.text === 'module.exports') {
    if (value.type === 'object') members(outline, value, undefined);
    else if (value.type in KINDS) {
      bind(outline, statement, { name: field(value, 'name')?.text ?? 'default', public: true, value });
    }
  } else if (!EXPORTS_OBJECT.test(object)) {
    bind(outline, statement, {
      name,
      owner: object.replace(/\.prototype$/, ''),
      public: !name?.startsWith('_'),
      value,
    });
  } else if (value.type !== 'identifier') bind(outline, statement, { name, public: true, value });
}

function declare(outline: Outline, statement: Node, owner?: string): void {
  const exported = statement.type === 'export_statement';
  const isDefault = exported && partOfType(statement, 'default') !== undefined;
  let node = exported ? (field(statement, 'declaration') ?? field(statement, 'value')) : statement;
  if (node?.type === 'ambient_declaration' || node?.type === 'expression_statement') node = parts(node)[0];
  if (!node) return;
  const add = (at: Node, name: string | undefined, value: Node | undefined): void => {
    if (name && exported && !isDefault && !owner) outline.exports.push(name);
    bind(outline, at, { name, owner, public: exported, value, doc: commentAbove(statement) });
  };
  if (node.type === 'assignment_expression') assigned(outline, statement, node);
  else if (node.type in KINDS || (isDefault && node.type === 'object')) {
    add(node, field(node, 'name')?.text ?? (isDefault ? 'default' : undefined), node);
  } else if (node.type.endsWith('_declaration')) {
    for (const one of parts(node)) {
      const [name, value] = [field(one, 'name'), field(one, 'value')];
      if (isLoad(value) && !exported) continue;
      if (name?.type === 'identifier') add(one, name.text, value);
      else if (exported) outline.exports.push('*');
    }
  }
}

const visitors: Visitors = {
  program(root, outline) {
    for (const statement of parts(root)) declare(outline, statement);
    const exported = exportedLocals(root);
    for (const definition of outline.definitions)
      definition.public ||= !definition.owner && exported.has(definition.name);
  },
  assignment_expression: commonJsExport,
  identifier,
  type_identifier: identifier,
  member_expression: member('object', 'property'),
  nested_type_identifier: member('module', 'name'),
  subscript_expression: subscript((node) => field(node, 'index')),
  pair: (node, outline) => noteField(outline, field(node, 'key'), 'write'),
  method_definition(node, outline) {
    if (node.parent?.type === 'object') noteField(outline, field(node, 'name'), 'write');
  },
  shorthand_property_identifier(node, outline) {
    noteField(outline, node, 'write');
    outline.uses.push({ name: node.text, line: lineOf(node) });
  },
  pair_pattern: (node, outline) => noteField(outline, field(node, 'key'), 'read'),
  shorthand_property_identifier_pattern: (node, outline) => noteField(outline, node, 'read'),
  regex(node, outline) {
    const text = field(node, 'pattern')?.text ?? '';
    outline.patterns.push({ text, line: lineOf(node) });
    const route = routeOf(text);
    if (route) outline.routes.push({ ...route, line: lineOf(node) });
  },
  string: stringLiteral,
  template_string: stringLiteral,
  comment,
};

const pathOf = (file: string): string => file.replace(/\.[cm]?[jt]sx?$/, '').replace(/\/index$/, '');
const asSource = (file: string): string => file.replace(/\/(dist|build|lib)\//, '/src/');

const emptiedWith =
  (exit: string, nothing: string): Syntax['emptied'] =>
  (_, body) =>
    body.type === 'statement_block' ? startingWith(body, exit) : inPlaceOf(body, nothing);

export const javascript: Syntax = {
  grammar: () => 'javascript',
  imports: moduleVisitors,
  visitors,
  isExported: () => false,
  // An import of one's own file for its side effects is behaviour.
  query: String.raw`${DEBUG_LOGGING}
    (expression_statement . [(string) (template_string)]) @inert
    ((import_statement) @import (#not-match? @import "^import\\s+['\"]\\."))
    [(function_declaration) (generator_function_declaration) (method_definition) (function_expression) (arrow_function)] @function
    [(if_statement) (ternary_expression)] @branch
    [(expression_statement) (throw_statement) (switch_case) (pair)] @removable
    (binary_expression) @operation
    [(true) (false)] @boolean
    [(string_fragment) (escape_sequence) (regex_pattern)] @text
    [(shorthand_property_identifier) (shorthand_property_identifier_pattern)] @shorthand
    (number) @number`,
  emptied: emptiedWith('return;', 'undefined'),
  never: (condition) => `(false && (${condition}))`,
  emptyStatement: '{}',
  constructorName: 'constructor',
  dictated: {
    'top-level': words('default main'),
    member: words('constructor default next toString toJSON'),
    parameter: ['args'],
    read: words('method headers body signal statusCode stdout stderr type value done cause code url env argv'),
    key: words(`method headers body signal cause encoding cwd env stdio shell recursive force timeout type port host
      hostname path statusCode key value enumerable writable configurable once end stdout stderr length name message default`),
  },
  testTitle: /\b(test|it|describe|suite|context|specify)(\.\w+)*\(\s*["'`]$/,
  testLibrary:
    /^(assert|chai|jest|vi|sinon|require|t\.assert)\.|^expect\(|^t\.(equal|same|ok|match|error|throws|plan|end|test|fail|pass|skip)$/,
  modules: {
    pathOf,
    leadsTo: (module, from, target) =>
      module.startsWith('.')
        ? asSource(path.join(path.dirname(from), pathOf(module))) === asSource(target)
        : pathOf(module).endsWith(`/${path.basename(target)}`),
  },
};

/** What is put in must pass the type checker, which sees through a plain `false` and misses a result. */
export const typescript: Syntax = {
  ...javascript,
  grammar: (file) => (file.endsWith('.tsx') ? 'tsx' : 'typescript'),
  query: String.raw`${javascript.query}
    [(type_annotation) (interface_declaration) (type_alias_declaration) (type_parameters) (type_arguments) (ambient_declaration)
      (function_signature) (accessibility_modifier) (asserts_annotation) (type_predicate_annotation)] @inert
    ((export_statement) @inert (#match? @inert "^export\\s+(type|interface|declare)\\b"))`,
  emptied: emptiedWith('if (Date.now() > 0) return undefined as never;', 'undefined as never'),
  never: (condition) => `(Date.now() < 0 && (${condition}))`,
};
