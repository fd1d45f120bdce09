import { languageFor } from '../languages/index.ts';
import type { Codebase, Place, Versions } from './codebase.ts';
import { linksOf } from './modules.ts';
import { isBuiltIn, isOneKeyOff } from './spelling.ts';

/** A key that happens to be called `map` is no method, so a built-in's name has to be defined. */
function hasMember(code: Codebase, name: string): boolean {
  if (code.definitionsOf(name).some(({ owner, kind }) => (isBuiltIn(name) ? kind === 'method' : owner))) return true;
  const keys = code.mentioning(name).flatMap((file) => code.outline(file)?.fields ?? []);
  return !isBuiltIn(name) && keys.some((key) => key.name === name && key.access === 'write');
}

/**
 * Whether a member that a repository takes from some value is a misspelling of a name that is no sibling's: one of the
 * language's own, one that the reference uses in that file, or one that the compiler suggests. Then no interface is in
 * dispute, wherever the value came from. `complaint` is what was said of it, if anything.
 */
export function isSlip({ submitted, reference }: Versions, place: Place, name: string, complaint = ''): boolean {
  const { repo, file, line } = place;
  const code = submitted.get(repo);
  const use = code?.outline(file)?.uses.find((one) => one.name === name && one.line === line);
  if (!code || isBuiltIn(name)) return false;
  if (use?.receiver && linksOf(submitted, code, file).some(({ local }) => local === use.receiver)) return false;

  const { builtIns, holder, suggestion } = languageFor(file)?.diagnostics ?? {};
  const { everyday = [], methods = [], properties = [] } = builtIns ?? {};
  const siblings = [...submitted.values(), ...reference.values()].filter((other) => other.repo !== repo);
  const isOffered = (member: string): boolean => siblings.some((other) => hasMember(other, member));
  const type = holder?.exec(complaint)?.[1];
  const ofSibling = type !== undefined && siblings.some((other) => other.definitionsOf(type).length > 0);

  const used = reference.get(repo)?.outline(file)?.uses ?? [];
  const meant = [
    ...(ofSibling ? [] : use && !use.call ? properties : [...everyday, ...methods, ...properties]),
    ...used.flatMap((one) => (one.receiver ? [one.name] : [])),
    ...(suggestion?.exec(complaint)?.slice(1) ?? []),
  ].filter((member) => isOneKeyOff(name, member));
  // A sibling may have a member of the same name as a list's. Only the type can tell the two apart.
  const isTheirs = (member: string): boolean => (type === undefined || ofSibling) && isOffered(member);
  return meant.length > 0 && !isOffered(name) && !meant.some(isTheirs);
}
