import type { Node } from 'web-tree-sitter';
import type { Outline } from '../shared/facts.ts';
import { field, isField, isString, lineOf, partOfType, parts, stringValue, type Visitors } from '../shared/nodes.ts';

export const EXPORTS_OBJECT = /^(module\.)?exports$/;

export function keyName(key: Node | undefined): string | undefined {
  if (!key || key.type === 'computed_property_name') return undefined;
  return isString(key) ? stringValue(key) : key.text;
}

/** The key that an entry of an object, or of a pattern, names. */
export function entryName(entry: Node): string | undefined {
  if (entry.type.startsWith('shorthand_property')) return entry.text;
  return keyName(field(entry, 'key') ?? field(entry, 'name') ?? field(entry, 'left'));
}

function importStatement(node: Node, outline: Outline): void {
  const legacy = partOfType(node, 'import_require_clause');
  const source = field(legacy ?? node, 'source');
  if (!source) return;
  const from = { module: stringValue(source), line: lineOf(node) };
  const clauses = parts(partOfType(node, 'import_clause'));
  if (clauses.length === 0) outline.imports.push({ ...from, local: parts(legacy)[0]?.text });
  for (const clause of clauses) {
    if (clause.type === 'identifier') outline.imports.push({ ...from, name: 'default', local: clause.text });
    if (clause.type === 'namespace_import') outline.imports.push({ ...from, local: parts(clause)[0]?.text });
    for (const one of clause.type === 'named_imports' ? parts(clause) : []) {
      const name = keyName(field(one, 'name'));
      outline.imports.push({ ...from, name, local: field(one, 'alias')?.text ?? name, line: lineOf(one) });
    }
  }
}

function exportStatement(node: Node, outline: Outline): void {
  const source = field(node, 'source');
  const clause = partOfType(node, 'export_clause');
  for (const one of parts(clause)) {
    const name = keyName(field(one, 'name')) ?? '';
    outline.exports.push(keyName(field(one, 'alias')) ?? name);
    if (source) outline.imports.push({ module: stringValue(source), name, line: lineOf(one) });
  }
  if (source && !clause) {
    outline.exports.push(parts(partOfType(node, 'namespace_export'))[0]?.text ?? '*');
    outline.imports.push({ module: stringValue(source), name: '*', line: lineOf(node) });
  }
  if (partOfType(node, 'default')) outline.exports.push('default');
  if (partOfType(node, '=')) outline.exports.push('*');
}

/** `require('x')` and `await import('x')`, with whatever is taken from them on the spot. */
function loadCall(node: Node, module: string, outline: Outline): void {
  const from = { module, line: lineOf(node) };
  let value = node;
  while (value.parent && ['await_expression', 'parenthesized_expression'].includes(value.parent.type)) {
    value = value.parent;
  }
  const taken = value.parent?.type === 'member_expression' ? value.parent : undefined;
  const holder = (taken ?? value).parent;
  const target = holder?.type === 'variable_declarator' ? field(holder, 'name') : undefined;
  const local = target?.type === 'identifier' ? target.text : undefined;
  if (taken) outline.imports.push({ ...from, name: field(taken, 'property')?.text, local });
  else if (target?.type !== 'object_pattern') outline.imports.push({ ...from, local });
  else {
    for (const entry of parts(target)) {
      const name = entryName(entry);
      if (name)
        outline.imports.push({ ...from, name, local: field(entry, 'value')?.text ?? name, line: lineOf(entry) });
    }
  }
}

export function isLoad(node: Node | undefined): boolean {
  return /^\(?(await )?(require|import)\(/.test(node?.text.slice(0, 20) ?? '');
}

function exportValue(value: Node, outline: Outline): void {
  if (value.type === 'object') outline.exports.push(...parts(value).map((entry) => entryName(entry) ?? '*'));
  else outline.exports.push(/function|class/.test(value.type) ? 'default' : '*');
}

export function commonJsExport(node: Node, outline: Outline): void {
  const [left, right] = [field(node, 'left'), field(node, 'right')];
  if (!left || !right) return;
  if (left.text === 'module.exports') exportValue(right, outline);
  else if (EXPORTS_OBJECT.test(field(left, 'object')?.text ?? '')) {
    const index = field(left, 'index');
    outline.exports.push(field(left, 'property')?.text ?? (index && isString(index) ? stringValue(index) : '*'));
  }
}

/** To put a stand-in in a module's place, a test names it as an import does. */
const LOADER = /^(import|require|proxyquire|esmock|(jest|vi|t|tap)\.(do|un)?[mM]ock(Require|Import)?)$/;

function call(node: Node, outline: Outline): void {
  const callee = field(node, 'function');
  const [first, second] = parts(field(node, 'arguments'));
  if (first && callee && callee.endIndex - callee.startIndex < 30 && LOADER.test(callee.text)) {
    // The path may be put together: require(path.join(root, 'wire/index.js')).
    const pieces = first.descendantsOfType(['string', 'template_string']).map(stringValue);
    if (pieces.length > 0) loadCall(node, pieces.join('/'), outline);
  } else if (first && second && first.endIndex - first.startIndex < 20 && EXPORTS_OBJECT.test(first.text)) {
    if (isString(second)) outline.exports.push(stringValue(second));
    else exportValue(second, outline);
  }
}

/** Whether a top-level name is handed to an export somewhere other than at its definition. */
export function exportedLocals(root: Node): Set<string> {
  const names = new Set<string>();
  const note = (value: Node | undefined): void => {
    if (value?.type === 'identifier' || value?.type === 'shorthand_property_identifier') names.add(value.text);
    else if (value?.type === 'assignment_expression') note(field(value, 'right'));
    else if (value?.type === 'pair') note(field(value, 'value'));
    else if (value?.type === 'export_specifier') note(field(value, 'name'));
    else if (value?.type === 'object' || value?.type === 'export_clause') parts(value).forEach(note);
  };
  for (const statement of parts(root)) {
    const exporting = statement.type === 'export_statement' || /^(module\.)?exports\b/.test(statement.text);
    if (exporting)
      parts(statement)
        .filter((part) => !isField(part, 'declaration'))
        .forEach(note);
  }
  return names;
}

export const moduleVisitors: Visitors = {
  import_statement: importStatement,
  export_statement: exportStatement,
  call_expression: call,
};
