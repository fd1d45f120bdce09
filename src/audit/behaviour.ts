import type { Node } from 'web-tree-sitter';
import { outlineOf, readTree } from '../analysis/outline.ts';
import { isComment, isString, stringValue } from '../languages/shared/nodes.ts';

const COMMENTS: [files: RegExp, comment: RegExp][] = [
  [/\.(c|h|cc|cpp|cxx|hpp|cs|kts?|swift|php|proto|s?css|jsonc|json5)$/, /(?<!:)\/\/.*|\/\*[\s\S]*?\*\//g],
  [/\.(sql|lua)$/, /--.*|\/\*[\s\S]*?\*\//g],
  [/\.(html?|xml|svg|vue)$/, /<!--[\s\S]*?-->/g],
  [/\.ini$/, /^\s*[;#].*/gm],
  [/./, /(?<=^|\s)#(?!!).*/gm],
];

const blank = (text: string): string => text.replace(/[^\n]/g, ' ');

/** The text with its comments and docstrings turned to spaces, so that offsets and lines stay. */
export async function codeOnly(file: string, text: string): Promise<string> {
  const comments = (await outlineOf(file, text))?.comments;
  if (!comments) return text.replace(COMMENTS.find(([files]) => files.test(file))?.[1] ?? '', blank);
  let [code, done] = ['', 0];
  for (const { start, end } of comments.filter((comment, index) => comment.start >= (comments[index - 1]?.end ?? 0))) {
    code += text.slice(done, start) + blank(text.slice(start, end));
    done = end;
  }
  return code + text.slice(done);
}

const TYPES = new Set(
  `type_annotation interface_declaration type_alias_declaration type_parameters type_arguments ambient_declaration
  function_signature accessibility_modifier asserts_annotation type_predicate_annotation type marker_annotation`.split(
    /\s+/,
  ),
);
const IMPORTS = new Set([
  'import_statement',
  'import_from_statement',
  'future_import_statement',
  'import_declaration',
  'use_declaration',
]);
const STYLE = new Set([';', ',', ':', '->', 'var', 'let', 'const']);
const DEBUG_CALL = /^(?:[\w.]+\.)?(?:debug|trace)f?!?\(/i;

function isRustTestOrLint(node: Node): boolean {
  if (
    node.type.endsWith('attribute_item') &&
    /^#!?\[(allow|deny|warn|doc|inline|must_use|deprecated|cfg\(test|test\b)/.test(node.text)
  )
    return true;
  const above = node.previousNamedSibling;
  return node.type.endsWith('_item') && above?.type === 'attribute_item' && /^#\[(cfg\(test\)|test)\]/.test(above.text);
}

/** Whether a node has no bearing on what the program does, by itself. */
export function isInert(node: Node, file: string): boolean {
  if (isComment(node) || (node.isNamed && TYPES.has(node.type))) return true;
  // An import is behaviour when it offers a name to others, or is there for its side effects.
  if (IMPORTS.has(node.type)) return !file.endsWith('__init__.py') && !/^pub\b|^import\s+['"]\.|\b_ "/.test(node.text);
  if (node.type === 'export_statement') return /^export\s+(type|interface|declare)\b/.test(node.text);
  if (node.type === 'expression_statement') {
    const head = node.text.slice(0, 60);
    return isString(node.firstNamedChild ?? undefined) || head.startsWith('__all__') || DEBUG_CALL.test(head);
  }
  return file.endsWith('.rs') && isRustTestOrLint(node);
}

function tokensOf(root: Node, file: string): string[] {
  const tokens: string[] = [];
  const pending: (Node | string)[] = [root];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if (typeof node === 'string') tokens.push(node);
    else if (isInert(node, file) || (!node.isNamed && STYLE.has(node.type))) continue;
    else if (node.isNamed && isString(node) && !node.text.includes('{')) tokens.push(`"${stringValue(node)}"`);
    else if (node.childCount === 0 || isString(node)) tokens.push(node === root ? '' : node.text);
    // Where a block ends is all that Python's indentation says.
    else pending.push(...(node.type === 'block' ? ['}'] : []), ...node.children.toReversed());
  }
  return tokens;
}

const VERSION_LINE = /^.*version.*$/gim;
const VERSION = /\d+(?:(?:\.|, ?)\d+)+[\w.+-]*/g;

function withoutVersions(text: string): string {
  return text
    .replace(VERSION_LINE, (line) => line.replace(VERSION, '0'))
    .replace(/(?<![\d.])\d+\.\d+\.\d+(?:-[\w.]+)?(?![\d.])/g, '0');
}

/** The same for two texts that differ only in comments, layout, types, imports, debug logging or version numbers. */
export async function behaviourOf(file: string, text = ''): Promise<string> {
  const plain = withoutVersions(text);
  const tokens = await readTree(file, plain, (root) => tokensOf(root, file));
  if (tokens) return tokens.join(' ');
  const lines = (await codeOnly(file, plain)).split('\n').map((line) => line.trimEnd());
  return lines.filter(Boolean).join('\n');
}
