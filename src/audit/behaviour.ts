import type { Node } from 'web-tree-sitter';
import { codeOnly } from '../analysis/comments.ts';
import { type Read, readTree } from '../analysis/parse.ts';
import { isComment, isString, stringValue } from '../languages/shared/nodes.ts';

const STYLE = new Set([';', ',', ':', '->', 'var', 'let', 'const']);

/** Tells the nodes that have no bearing on what the program does, by themselves. */
export function inertIn(file: string): Read<(node: Node) => boolean> {
  return (_, syntax, marked) => {
    const imports = syntax.modules?.facadeOf?.(file) === undefined ? marked('import') : [];
    const ids = new Set([...marked('inert'), ...imports].map(({ id }) => id));
    return (node) => isComment(node) || ids.has(node.id);
  };
}

function tokensOf(root: Node, isInert: (node: Node) => boolean): string[] {
  const tokens: string[] = [];
  const pending: (Node | string)[] = [root];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if (typeof node === 'string') tokens.push(node);
    else if (isInert(node) || (!node.isNamed && STYLE.has(node.type))) continue;
    else if (node.isNamed && isString(node) && !node.text.includes('{')) tokens.push(`"${stringValue(node)}"`);
    else if (node.childCount === 0 || isString(node)) tokens.push(node === root ? '' : node.text);
    // Where a block ends is all that indentation says.
    else pending.push(...(node.type === 'block' ? ['}'] : []), ...node.children.toReversed());
  }
  return tokens;
}

/** A line that does nothing but give a name a dotted number: its start, the name, what lies between, and the number. */
const NUMBER_DECLARED =
  /^([ \t]*(?:[\w#()]+[ .]){0,5}["'<]?)(\w+)((?:["']?(?:: ?[&'\w ]{1,20}| \w+)? *(?::?=|:) *|(?<=<\w+)>| +(?="))[("']*v?)(\d+(?:(?:\.|, ?)\d+)+[\w.+-]*)(?=[)"',; ]*(?:as const;?|<\/\w+>|(?:#|\/\/).*)?\r?$)/gm;
const ONLY_VERSION = /^_*version(_?(info|str(ing)?|number|tuple))?_*$/i;
/** Which version of another thing is spoken or needed is behaviour. */
const OF_ANOTHER = /^(min|max|oldest|lowest|required|supported|default|protocol|api|schema|format|spec|wire)/;

function isOwnVersion(name: string, number: string): boolean {
  const words = name.split(/_|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  const isRelease = words.includes('version') && /^\d+\.\d+\.\d/.test(number);
  return ONLY_VERSION.test(name) || (isRelease && !words.some((word) => OF_ANOTHER.test(word)));
}

/** The same for two texts that differ only in comments, layout, types, imports, debug logging or their own version. */
export async function behaviourOf(file: string, text = ''): Promise<string> {
  const plain = text.replace(NUMBER_DECLARED, (whole, start: string, name: string, between: string, number: string) =>
    isOwnVersion(name, number) ? `${start}${name}${between}0` : whole,
  );
  const tokens = await readTree(file, plain, (root, ...rest) => tokensOf(root, inertIn(file)(root, ...rest)));
  if (tokens) return tokens.join(' ');
  const lines = codeOnly(file, plain, undefined).split('\n');
  return lines.flatMap((line) => line.trimEnd() || []).join('\n');
}
