import { remember } from '../common/memory.ts';
import { allLanguages, languageFor } from '../languages/index.ts';
import type { Link, Target } from '../languages/shared/resolution.ts';
import { type Codebase, siblingsOf, type Workspace } from './codebase.ts';

/** Undefined for a module of the platform or of a third party, and where the language cannot tell. */
export function resolveModule(
  workspace: Workspace,
  from: Codebase,
  file: string,
  module: string,
): Target<Codebase> | undefined {
  return languageFor(file)?.resolution?.resolve(module, file, [from, ...siblingsOf(workspace, from.repo)]);
}

/** What a file imports from sibling repositories. */
export function linksOf(workspace: Workspace, from: Codebase, file: string): Link<Codebase>[] {
  return remember(workspace, `links ${from.repo}/${file}`, () => {
    const { implied, submodule } = languageFor(file)?.resolution ?? {};
    const links = [...(from.outline(file)?.imports ?? []), ...(implied?.(from, file) ?? [])].flatMap((one) => {
      const whole =
        one.name && submodule ? resolveModule(workspace, from, file, submodule(one.module, one.name)) : undefined;
      if (whole?.files?.length) return [{ ...one, name: undefined, target: whole }];
      const target = resolveModule(workspace, from, file, one.module);
      return target ? [{ ...one, target }] : [];
    });
    return links.filter(({ target }) => target.code !== from);
  });
}

/** The files that import from a sibling. */
export function linkedFiles(workspace: Workspace, from: Codebase): string[] {
  return remember(workspace, `linked ${from.repo}`, () => {
    const hints = siblingsOf(workspace, from.repo).flatMap((code) => [
      code.repo,
      ...allLanguages().flatMap(({ resolution }) => resolution?.namesOf(code) ?? []),
    ]);
    const files = new Set([...new Set(hints)].flatMap((hint) => from.mentioning(hint)));
    return [...files].filter((file) => linksOf(workspace, from, file).length > 0);
  });
}

export function imports(workspace: Workspace, user: Codebase, provider: Codebase): boolean {
  return linkedFiles(workspace, user).some((file) =>
    linksOf(workspace, user, file).some(({ target }) => target.code === provider),
  );
}
