import type { Node } from 'web-tree-sitter';
import { readTree } from '../../analysis/outline.ts';
import { languageOfFile } from '../../languages/index.ts';
import { field, isString, parts, stringValue } from '../../languages/shared/nodes.ts';
import { isInert } from '../behaviour.ts';
import type { Edit, Span } from '../blocks.ts';

export interface FunctionSite extends Span {
  name: string;
  body: string;
  /** Makes it do nothing, and leaves it compiling. */
  emptied: Edit | undefined;
}

/** A statement, branch or expression, and one way to take it out or alter it. */
export interface Site extends Span {
  edit: Edit;
  action: 'remove' | 'skip' | 'replace';
}

export interface Sites {
  functions: FunctionSite[];
  statements: Site[];
  mutations: Site[];
}

const FUNCTIONS =
  `function_declaration generator_function_declaration method_definition function_expression arrow_function
  function_definition method_declaration constructor_declaration function_item`.split(/\s+/);
const BRANCHES = ['if_statement', 'if_expression', 'elif_clause', 'ternary_expression'];
const REMOVABLE = `expression_statement assignment_statement throw_statement raise_statement defer_statement switch_case
  expression_case switch_rule switch_block_statement_group match_arm case_clause pair keyed_element`.split(/\s+/);
const OPERATIONS = ['binary_expression', 'comparison_operator', 'boolean_operator', 'binary_operator'];
const NUMBERS = [
  'number',
  'integer',
  'float',
  'int_literal',
  'float_literal',
  'integer_literal',
  'decimal_integer_literal',
];
const BOOLEANS = ['true', 'false'];

const SWAPS = new Map(
  [
    ['<', '<='],
    ['>', '>='],
    ['===', '!=='],
    ['==', '!='],
    ['&&', '||'],
    ['and', 'or'],
    ['+', '-'],
    ['*', '/'],
    ['true', 'false'],
    ['True', 'False'],
  ].flatMap(([a = '', b = '']) => [[a, b] as const, [b, a] as const]),
);

const spanOf = (node: Node): Span => ({ start: node.startIndex, end: node.endIndex });
const insertAt = (offset: number, text: string): Edit => ({ start: offset, end: offset, text });

/** A first statement that leaves at once. Where a value must be returned, it can only give up. */
function earlyExit(node: Node, language: string): string | undefined {
  if (language === 'javascript') return 'return;';
  if (language === 'typescript') return 'if (Date.now() > 0) return undefined as never;';
  if (language === 'go') return `if true { ${field(node, 'result') ? 'panic(0)' : 'return'} };`;
  if (language === 'rust') return `if true { ${field(node, 'return_type') ? 'panic!()' : 'return'} }`;
  const type = field(node, 'type');
  return type && `if (true) ${type.type === 'void_type' ? 'return;' : 'throw new Error();'}`;
}

function emptied(node: Node, body: Node, language: string): Edit | undefined {
  if (language === 'python') {
    const isStub = parts(body).every((statement) =>
      /^(pass|\.\.\.|raise NotImplemented.*|["'].*)$/s.test(statement.text),
    );
    return isStub ? undefined : { ...spanOf(body), text: 'return None' };
  }
  if (!body.type.endsWith('block'))
    return { ...spanOf(body), text: language === 'typescript' ? 'undefined as never' : 'undefined' };
  const exit = parts(body).length > 0 && earlyExit(node, language);
  return exit ? insertAt(body.startIndex + 1, ` ${exit}`) : undefined;
}

/** Its own, or that of the variable, key or member that holds it. */
function nameOf(node: Node): string | undefined {
  const holder = node.parent;
  const named = field(node, 'name') ?? field(holder, 'name') ?? field(holder, 'key') ?? field(holder, 'left');
  return named && (/[\w$#]+(?=\W*$)/.exec(named.text)?.[0] ?? named.text);
}

function functionSite(node: Node, language: string): FunctionSite[] {
  const [name, body] = [nameOf(node), field(node, 'body')];
  if (!name || !body) return [];
  return [
    {
      ...spanOf(node),
      name,
      body: body.text,
      emptied: name === 'constructor' ? undefined : emptied(node, body, language),
    },
  ];
}

/** It keeps the condition, so that no variable or import falls out of use. */
function skippedBranch(node: Node, language: string): Site[] {
  const condition = field(node, 'condition');
  if (!condition || condition.type.startsWith('let_')) return [];
  const never = { python: 'False and', typescript: 'Date.now() < 0 &&' }[language] ?? 'false &&';
  const text =
    language === 'go' || language === 'rust' ? `${never} (${condition.text})` : `(${never} (${condition.text}))`;
  const end = field(node, 'consequence')?.endIndex ?? node.endIndex;
  return [{ start: node.startIndex, end, edit: { ...spanOf(condition), text }, action: 'skip' }];
}

function removal(node: Node, language: string): Site[] {
  const comma = node.nextSibling?.type === ',' ? node.nextSibling : undefined;
  const isStatement = node.type.endsWith('_statement');
  // In Rust a branch or a loop is such a statement too, and is dealt with as what it is.
  if (isStatement && language === 'rust' && !node.text.endsWith(';')) return [];
  const filler = language === 'python' ? 'pass' : language === 'go' ? '' : '{}';
  const edit = { start: node.startIndex, end: (comma ?? node).endIndex, text: isStatement ? filler : '' };
  return [{ ...spanOf(node), edit, action: 'remove' }];
}

function mutation(node: Node): Site[] {
  const replace = (part: Node, text: string | undefined, around = node): Site[] =>
    text === undefined ? [] : [{ ...spanOf(around), edit: { ...spanOf(part), text }, action: 'replace' }];
  const context = node.parent ?? node;
  if (BOOLEANS.includes(node.type)) return replace(node, SWAPS.get(node.text), context);
  if (NUMBERS.includes(node.type)) {
    const next = /^\d{1,9}(\.\d+)?$/.test(node.text)
      ? node.text.replace(/^\d+/, (whole) => `${Number(whole) + 1}`)
      : undefined;
    return replace(node, node.isNamed ? next : undefined, context);
  }
  const operator = node.children.find((child) => !child.isNamed);
  const joinsText = operator?.text === '+' && parts(node).some((part) => isString(part) && stringValue(part) !== '');
  return operator && !joinsText ? replace(operator, SWAPS.get(operator.text)) : [];
}

function isLive(node: Node, file: string): boolean {
  for (let at: Node | null = node; at; at = at.parent) if (isInert(at, file)) return false;
  return true;
}

export async function functionNames(file: string, text: string): Promise<Set<string>> {
  return new Set(
    await readTree(file, text, (root) => root.descendantsOfType(FUNCTIONS).flatMap((node) => nameOf(node) ?? [])),
  );
}

/** What can be left out or altered in the parts of a file that `isChanged` accepts. */
export async function sitesOf(file: string, text: string, isChanged: (span: Span) => boolean): Promise<Sites> {
  const language = languageOfFile(file) ?? '';
  const sites = await readTree(file, text, (root): Sites => {
    const find = (types: string[]): Node[] =>
      root.descendantsOfType(types).filter((node) => isChanged(spanOf(node)) && isLive(node, file));
    return {
      functions: find(FUNCTIONS).flatMap((node) => functionSite(node, language)),
      statements: [
        ...find(BRANCHES).flatMap((node) => skippedBranch(node, language)),
        ...find(REMOVABLE).flatMap((node) => removal(node, language)),
      ],
      mutations: [OPERATIONS, BOOLEANS, NUMBERS].flatMap(find).flatMap(mutation),
    };
  });
  return sites ?? { functions: [], statements: [], mutations: [] };
}
