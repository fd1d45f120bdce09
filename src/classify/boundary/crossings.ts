import { remember } from '../../common/memory.ts';
import { escaped } from '../../common/text.ts';
import { languageOfFile } from '../../languages/index.ts';
import type { Call, Definition, Use } from '../../languages/shared/facts.ts';
import type { Codebase, Place, Workspace } from '../codebase.ts';
import { ownerOfMethod, sourceOf } from '../flow.ts';
import { linkedFiles, linksOf } from '../modules.ts';

type Callee = Definition & Place;

interface Resolution {
  /** Every definition that it may reach. */
  callees: Callee[];
  /** Nothing but the method's name ties it to the sibling. */
  guessed: boolean;
}

/** A call from one repository into another. */
export interface Crossing extends Place, Resolution {
  name: string;
  call: Call;
  source: string;
}

/** In JavaScript, a parameter is also optional when the body looks whether it was given. */
function withImpliedDefaults(code: Codebase, callee: Callee): Callee {
  if (languageOfFile(callee.file) !== 'javascript') return callee;
  const body = code
    .lines(callee.file)
    .slice(callee.line - 1, callee.endLine)
    .join('\n');
  const isTested = (name: string): boolean =>
    new RegExp(
      `(typeof |if \\(!?)${escaped(name)}\\b(?!\\.)|\\b${escaped(name)} ?(\\|\\||&&|\\?|[=!]==? ?(undefined|null))`,
    ).test(body);
  return {
    ...callee,
    parameters: callee.parameters?.map((one) => ({ ...one, optional: one.optional || isTested(one.name) })),
  };
}

function resolve(workspace: Workspace, code: Codebase, file: string, { name, receiver }: Use): Resolution {
  const link = linksOf(workspace, code, file).find(({ local }) => local === (receiver ?? name));
  const source = link?.target.code ?? (receiver ? sourceOf(workspace, code, file, receiver) : undefined);
  const guessed = source === undefined || source === 'wire';
  const provider = guessed ? receiver && ownerOfMethod(workspace, code, name) : source;
  if (!provider) return { callees: [], guessed };
  const real = !receiver && link?.name && link.name !== 'default' ? link.name : name;
  const found = provider.definitionsOf(real).filter(({ owner }) => (receiver ? link || owner : !owner));
  const reached = found.some(({ kind }) => kind === 'class')
    ? ['constructor', '__init__', real]
        .flatMap((one) => provider.definitionsOf(one))
        .filter(({ owner }) => owner === real)
    : found;
  return {
    callees: reached.filter(({ parameters }) => parameters).map((one) => withImpliedDefaults(provider, one)),
    guessed,
  };
}

/** In the files that import a sibling, and in `files`, by repository, which may be handed its objects. */
export function crossings(workspace: Workspace, files: ReadonlyMap<string, string[]>): Crossing[] {
  const inFile = (code: Codebase, file: string): Crossing[] =>
    (code.outline(file)?.uses ?? []).flatMap((use) => {
      const { name, receiver, call, line } = use;
      if (!call || call.spread) return [];
      const place = { repo: code.repo, file, line };
      const found = remember(workspace, `call ${code.repo}/${file} ${receiver}.${name}`, () =>
        resolve(workspace, code, file, use),
      );
      return found.callees.length > 0 ? [{ ...place, ...found, name, call, source: code.lineAt(place) }] : [];
    });
  return [...workspace.values()].flatMap((code) => {
    const worthReading = new Set([...linkedFiles(workspace, code), ...(files.get(code.repo) ?? [])]);
    return [...worthReading].flatMap((file) => inFile(code, file));
  });
}
