import type { Node } from 'web-tree-sitter';
import type { Outline, Parameter } from '../shared/facts.ts';
import {
  ancestor,
  comment,
  define,
  field,
  identifier,
  isString,
  lineOf,
  member,
  noteComment,
  noteField,
  parts,
  stringLiteral,
  stringValue,
  subscript,
  type Visitors,
} from '../shared/nodes.ts';
import { DEBUG_LOGGING, inPlaceOf, type Syntax, words } from '../shared/syntax.ts';

const SCOPES = ['function_definition', 'class_definition', 'lambda'];

const isPublic = (name: string): boolean => !name.startsWith('_') || /^__\w+__$/.test(name);

function docstring(body: Node | null | undefined): Node | undefined {
  const first = parts(body)[0];
  const value = first?.type === 'expression_statement' ? parts(first)[0] : undefined;
  return value?.type === 'string' ? value : undefined;
}

function dedent(text: string): string {
  const [first = '', ...rest] = text.split(/\r?\n/);
  const indent = Math.min(...rest.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return [first, ...rest.map((line) => line.slice(indent))].join('\n').trim();
}

function parametersOf(node: Node): Parameter[] {
  let keywordOnly = false;
  return parts(field(node, 'parameters')).flatMap((part): Parameter[] => {
    const [, stars, name] = /^(\**)\s*([\p{L}\p{N}_]*)/u.exec(part.text) ?? [];
    const after = keywordOnly;
    keywordOnly ||= stars === '*';
    if (!name) return [];
    if (stars) return [{ name, optional: true, rest: stars === '*' ? 'positional' : 'keyword' }];
    return [{ name, optional: field(part, 'value') !== undefined, ...(after && { keywordOnly: true }) }];
  });
}

/** Undefined inside a function, whose names nobody else can reach. */
function placeOf(node: Node): { owner?: string } | undefined {
  const scope = ancestor(node, SCOPES);
  if (!scope) return {};
  return scope.type === 'class_definition' && placeOf(scope) ? { owner: field(scope, 'name')?.text } : undefined;
}

function definition(node: Node, outline: Outline): void {
  const place = placeOf(node);
  const name = field(node, 'name')?.text;
  if (!place || !name) return;
  const doc = docstring(field(node, 'body'));
  // Comments between the colon and the first statement are no part of the signature.
  const body = node.children.findLast((child) => child.type === ':');
  const decorators = (node.parent?.type === 'decorated_definition' ? parts(node.parent) : []).flatMap(
    ({ type, text }) => (type === 'decorator' ? text.trim() : []),
  );
  const common = {
    name,
    ...place,
    public: isPublic(name),
    doc: doc && dedent(stringValue(doc)),
    body,
    ...(decorators.length > 0 && { decorators }),
  };
  if (node.type === 'class_definition') define(outline, node, { ...common, kind: 'class' });
  else {
    const bound = place.owner && !decorators.includes('@staticmethod');
    const parameters = parametersOf(node).filter(({ rest }, index) => !bound || index > 0 || rest);
    define(outline, node, { ...common, kind: place.owner ? 'method' : 'function', parameters });
  }
}

function assignment(node: Node, outline: Outline): void {
  const [left, place] = [field(node, 'left'), placeOf(node)];
  if (!left || !place) return;
  for (const { text: name, type } of left.type.includes('pattern') ? parts(left) : [left]) {
    if (type !== 'identifier') continue;
    define(outline, node, { name, ...place, kind: place.owner ? 'field' : 'variable', public: isPublic(name) });
  }
}

function importStatement(node: Node, outline: Outline): void {
  const from = field(node, 'module_name')?.text;
  const topLevel = !ancestor(node, SCOPES);
  if (from && parts(node).some(({ type }) => type === 'wildcard_import')) {
    outline.imports.push({ module: from, name: '*', line: lineOf(node) });
    outline.exports.push('*');
  }
  for (const one of node.childrenForFieldName('name')) {
    const name = (field(one, 'name') ?? one).text;
    const local = field(one, 'alias')?.text ?? name;
    outline.imports.push({ ...(from ? { module: from, name } : { module: name }), local, line: lineOf(one) });
    if (topLevel && from) outline.exports.push(local);
  }
}

function string(node: Node, outline: Outline): void {
  const body = node.parent?.parent;
  const documents = body?.type === 'module' || SCOPES.includes(body?.parent?.type ?? '');
  if (documents && docstring(body)?.id === node.id) noteComment(outline, node, dedent(stringValue(node)));
  else stringLiteral(node, outline);
}

function importOrSkip(node: Node, outline: Outline): void {
  const callee = field(node, 'function');
  const [module] =
    (field(callee, 'attribute') ?? callee)?.text === 'importorskip' ? parts(field(node, 'arguments')) : [];
  if (module && isString(module)) outline.imports.push({ module: stringValue(module), line: lineOf(node) });
}

const visitors: Visitors = {
  function_definition: definition,
  class_definition: definition,
  assignment,
  identifier(node, outline) {
    if (node.parent?.type !== 'dotted_name') identifier(node, outline);
  },
  attribute: member('object', 'attribute'),
  subscript: subscript((node) => field(node, 'subscript')),
  pair(node, outline) {
    const key = field(node, 'key');
    if (isString(key)) noteField(outline, key, 'write');
  },
  keyword_argument: (node, outline) => noteField(outline, field(node, 'name'), 'write'),
  string,
  comment,
};

const STUB = /^(pass|\.\.\.|raise NotImplemented.*|["'].*)$/s;

export const python: Syntax = {
  grammar: () => 'python',
  imports: { import_statement: importStatement, import_from_statement: importStatement, call: importOrSkip },
  visitors,
  isExported: () => true,
  query: `${DEBUG_LOGGING}
    [(type) (expression_statement . [(string) (concatenated_string)])] @inert
    ((expression_statement) @inert (#match? @inert "^__all__"))
    [(import_statement) (import_from_statement) (future_import_statement)] @import
    (function_definition) @function
    [(if_statement) (elif_clause)] @branch
    [(expression_statement) (raise_statement) (case_clause) (pair)] @removable
    [(comparison_operator) (boolean_operator) (binary_operator)] @operation
    [(true) (false)] @boolean
    (string_content) @text
    [(integer) (float)] @number`,
  emptied: (_, body) => (parts(body).every(({ text }) => STUB.test(text)) ? undefined : inPlaceOf(body, 'return None')),
  never: (condition) => `(False and (${condition}))`,
  emptyStatement: 'pass',
  constructorName: '__init__',
  dictated: {
    'top-level': ['main'],
    parameter: words('self args kwargs'),
    read: words('method headers body stdout stderr type value code url argv'),
    key: words(`method headers body encoding cwd env shell timeout type port host path key reverse indent check text
      capture_output exist_ok parents daemon target args sep end file stdout stderr name default`),
  },
  testLibrary: /^(pytest|unittest)\./,
  modules: {
    pathOf: (file) => file.replace(/(\/__init__)?\.pyi?$/, ''),
    leadsTo(module, _, target) {
      const [, ...names] = target.split('/');
      return module.endsWith(`.${names.at(-1)}`) || module === names.join('/');
    },
    facadeOf: (file) => /([^/]*)\/__init__\.py$/.exec(`/${file}`)?.[1],
  },
};
