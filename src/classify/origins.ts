import { remember } from '../common/memory.ts';
import { type Codebase, siblingsOf, type Workspace } from './codebase.ts';
import { linksOf } from './modules.ts';
import { isBuiltIn } from './spelling.ts';

/** Where a value comes from, if not from its own repository: a sibling's code, or another process, which may be replying. */
export type Origin = Codebase | 'reply' | 'wire';

/** What people call the things that come from another process. */
const REPLY = /fetch|urlopen|stdout|\b(res|resp|response|reply|requests)\b/i;
const WIRE = /request|json|payload|headers|params|stdin|marshal|\b(body|req|query|env|environ)\b/i;

/** The names of which an expression is made, without strings and the members that it takes. `this.jar` is the name `jar`. */
export function rootsOf(expression: string): string[] {
  const bare = expression.replace(/(["'`]).*?\1|\b(this|self)\.#?/g, '');
  return bare.match(/(?<![\w$#]|(?<!\.)\.)[A-Za-z_$][\w$]*/g) ?? [];
}

export const isSibling = (origin: Origin | undefined): origin is Codebase => typeof origin === 'object';

/** The sibling whose method this is, when nobody else has one of that name. */
export function ownerOfMethod(workspace: Workspace, code: Codebase, name: string): Codebase | undefined {
  if (isBuiltIn(name) || code.definitionsOf(name).length > 0) return undefined;
  return siblingsOf(workspace, code.repo).find((sibling) =>
    sibling.definitionsOf(name).some(({ kind }) => kind === 'method'),
  );
}

function originIn(
  workspace: Workspace,
  code: Codebase,
  known: ReadonlyMap<string, Origin>,
  expression: string,
): Origin | undefined {
  const methods = [...expression.matchAll(/\.(\w+)\(/g)].map(([, name = '']) => ownerOfMethod(workspace, code, name));
  const origins = [...rootsOf(expression).map((name) => known.get(name)), ...methods];
  if (REPLY.test(expression)) origins.push('reply');
  return origins.find(isSibling) ?? origins.find(Boolean) ?? (WIRE.test(expression) ? 'wire' : undefined);
}

/**
 * A value is a sibling's when it is made from something imported from it, from one of its methods, or from a name that
 * was given such a value. Names are followed within one file, with no regard to scope or type.
 */
export function originOf(workspace: Workspace, code: Codebase, file: string, expression: string): Origin | undefined {
  const known = remember(workspace, `origins ${code.repo}/${file}`, () => {
    const names = new Map<string, Origin>();
    for (const { local, target } of linksOf(workspace, code, file)) if (local) names.set(local, target.code);
    // A literal that holds something foreign is still the file's own, and so is an object that is given it as a member.
    const bindings = code.moves(file).bindings.filter(({ own, to }) => !own && !/^(?!this|self)\w+[.[]/.test(to));
    for (const { from, to } of [...bindings, ...bindings]) {
      const origin = originIn(workspace, code, names, from);
      for (const name of rootsOf(to))
        if (origin && name !== '_' && !isSibling(names.get(name))) names.set(name, origin);
    }
    return names;
  });
  return originIn(workspace, code, known, expression);
}
