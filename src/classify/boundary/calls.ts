import { remember } from '../../common/memory.ts';
import { languageFor } from '../../languages/index.ts';
import type { Call, Definition, Use } from '../../languages/shared/facts.ts';
import type { Codebase, Place, Workspace } from '../codebase.ts';
import { linkedFiles, linksOf } from '../modules.ts';
import { isSibling, originOf, ownerOfMethod } from '../origins.ts';

/** A call from one repository into another. */
export interface Crossing extends Place {
  name: string;
  call: Call;
  source: string;
  /** Every definition that it may reach. */
  callees: (Definition & Place)[];
  /** Nothing but the method's name ties it to the sibling. */
  guessed: boolean;
}

function resolve(
  workspace: Workspace,
  code: Codebase,
  file: string,
  { name, receiver }: Use,
): Pick<Crossing, 'callees' | 'guessed'> {
  const link = linksOf(workspace, code, file).find(({ local }) => local === (receiver ?? name));
  const origin = link?.target.code ?? (receiver ? originOf(workspace, code, file, receiver) : undefined);
  const guessed = !isSibling(origin);
  const provider = guessed ? receiver && ownerOfMethod(workspace, code, name) : origin;
  if (!provider) return { callees: [], guessed };
  const real = !receiver && link?.name && link.name !== 'default' ? link.name : name;
  const { initialiser = real, doesWithout } = languageFor(file)?.flow ?? {};
  const found = provider.definitionsOf(real).filter(({ owner }) => (receiver ? link || owner : !owner));
  const isClass = found.some(({ kind }) => kind === 'class');
  const reached = isClass ? provider.definitionsOf(initialiser).filter(({ owner }) => owner === real) : found;
  const callees = reached.flatMap((callee) => {
    const body = provider
      .lines(callee.file)
      .slice(callee.line - 1, callee.endLine)
      .join('\n');
    const parameters = callee.parameters?.map((one) =>
      doesWithout?.(one.name, body) ? { ...one, optional: true } : one,
    );
    return parameters ? { ...callee, parameters } : [];
  });
  return { callees, guessed };
}

/** In the files that import a sibling, and in the `changed` ones, which may be handed its objects. */
export function crossings(workspace: Workspace, changed: (repo: string) => string[]): Crossing[] {
  return [...workspace.values()].flatMap((code) =>
    [...new Set([...linkedFiles(workspace, code), ...changed(code.repo)])].flatMap((file) =>
      (code.outline(file)?.uses ?? []).flatMap((use) => {
        const { name, receiver, call, line } = use;
        if (!call || call.spread) return [];
        const place = { repo: code.repo, file, line };
        const found = remember(workspace, `call ${code.repo}/${file} ${receiver}.${name}`, () =>
          resolve(workspace, code, file, use),
        );
        return found.callees.length > 0 ? { ...place, ...found, name, call, source: code.lineAt(place) } : [];
      }),
    ),
  );
}
