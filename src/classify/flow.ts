import { remember } from '../common/memory.ts';
import { type Codebase, siblingsOf, type Workspace } from './codebase.ts';
import { linksOf } from './modules.ts';
import { isBuiltIn } from './spelling.ts';

const NAME = /[A-Za-z_$][\w$]*/g;
const LONGEST_LINE = 300;
const KEYWORDS = new Set('const let var mut final this self await new return err ok _'.split(' '));

/** Ways in which a line gives a value (`from`) a name (`to`). */
const BINDINGS = [
  /\bfor\b[\s(]*(?:await\s*\()?(?<to>[^=;]+?)\s(?:of|in|:)\s(?<from>.+)/,
  /^(?<from>.+)\.(?:map|flatMap|forEach|filter|find|some|every|then)\(\s*(?:async\s*)?[(|]?(?<to>[\w$\s,{}[\]]+)/,
  /^\s*(?:if\s+|with\s+)?(?<to>[^=()]+?)\s*:?=(?![=>])(?<from>.+)/,
];

/** What sends or receives data that another process made or will read. */
export const WIRE =
  /fetch|request|urlopen|json|payload|\bbody\b|\b(req|res|resp|response|reply)\b|headers|params|\bquery\b|\benv(iron)?\b|stdin|stdout|marshal/i;

/** Where the value of a name comes from: a sibling's code, or some other process. */
export type Source = Codebase | 'wire';

/** The names of which an expression is made, without the members that it takes from them. */
function rootsOf(expression: string): string[] {
  const bare = expression
    .replace(/(["'`]).*?\1/g, '')
    .replace(/\b(this|self)\.#?/g, '')
    .replace(/(?<!\.)\.#?[\w$]+/g, '');
  return (bare.match(NAME) ?? []).filter((name) => !KEYWORDS.has(name));
}

/** The sibling whose method this is, when nobody else has one of that name. */
export function ownerOfMethod(workspace: Workspace, code: Codebase, name: string): Codebase | undefined {
  if (isBuiltIn(name) || code.definitionsOf(name).length > 0) return undefined;
  return siblingsOf(workspace, code.repo).find((sibling) =>
    sibling.definitionsOf(name).some(({ kind }) => kind === 'method'),
  );
}

function sourceIn(
  workspace: Workspace,
  code: Codebase,
  known: ReadonlyMap<string, Source>,
  expression: string,
): Source | undefined {
  const methods = [...expression.matchAll(/\.(\w+)\(/g)].map(([, name = '']) => ownerOfMethod(workspace, code, name));
  const sources = [...rootsOf(expression).map((name) => known.get(name)), ...methods].filter(Boolean);
  return sources.find((source) => source !== 'wire') ?? sources[0] ?? (WIRE.test(expression) ? 'wire' : undefined);
}

/** Follows values line by line and by name alone, which is rough but the same in every language. */
function foreignNames(workspace: Workspace, code: Codebase, file: string): Map<string, Source> {
  return remember(workspace, `flow ${code.repo}/${file}`, () => {
    const known = new Map<string, Source>();
    for (const { local, target } of linksOf(workspace, code, file)) if (local) known.set(local, target.code);
    const lines = code.lines(file).filter((line) => line.length <= LONGEST_LINE);
    const bindings = lines
      .flatMap((line) => BINDINGS.map((pattern) => pattern.exec(line)?.groups))
      .filter((one) => one !== undefined);
    for (const { from = '', to = '' } of [...bindings, ...bindings]) {
      // A literal that holds something foreign is still the file's own, and so is a function.
      if (/^\s*[{[]|^\s*(async\s*)?(function\b|\([^)]*\)\s*=>)/.test(from) || /\w\[|^\s*(?!this|self)\w+\./.test(to))
        continue;
      const source = sourceIn(workspace, code, known, from);
      for (const name of source ? rootsOf(to) : [])
        if (source && (known.get(name) ?? 'wire') === 'wire') known.set(name, source);
    }
    return known;
  });
}

/** Where the value of an expression in this file comes from, if not from the repository itself. */
export function sourceOf(workspace: Workspace, code: Codebase, file: string, expression: string): Source | undefined {
  return sourceIn(workspace, code, foreignNames(workspace, code, file), expression);
}
