import { languageFor } from '../languages/index.ts';
import type { Outline } from '../languages/shared/facts.ts';
import type { Codebase, Place, Versions } from './codebase.ts';
import type { Diagnostic } from './diagnostics.ts';
import { linksOf } from './modules.ts';
import { isBuiltIn, isOneKeyOff } from './spelling.ts';

const membersUsed = (outline: Outline | undefined): string[] =>
  outline?.uses.flatMap(({ name, receiver }) => (receiver ? name : [])) ?? [];

/** A key that happens to be called `map` is no method, so a built-in's name counts only as a method's. */
function membersMade(outline: Outline | undefined): string[] {
  const { definitions = [], fields = [] } = outline ?? {};
  return [
    ...definitions.filter(({ name, owner, kind }) => (isBuiltIn(name) ? kind === 'method' : owner)),
    ...fields.filter(({ name, access }) => access === 'write' && !isBuiltIn(name)),
  ].map(({ name }) => name);
}

const hasMember = (code: Codebase, name: string): boolean =>
  code.mentioning(name).some((file) => membersMade(code.outline(file)).includes(name));

/**
 * Whether a member that a repository takes from some value is a misspelling of a name that is no sibling's: one of the
 * language's, of its file's or of the reference's, or one that the compiler suggests. Then no interface is in dispute,
 * wherever the value came from. `complaint` is what was said of it, if anything.
 */
export function isSlip({ submitted, reference }: Versions, place: Place, name: string, complaint = ''): boolean {
  const { repo, file, line } = place;
  const code = submitted.get(repo);
  const outline = code?.outline(file);
  const use = outline?.uses.find((one) => one.name === name && one.line === line);
  const expected = membersUsed(reference.get(repo)?.outline(file));
  if (!code || isBuiltIn(name) || expected.includes(name)) return false;
  if (use?.receiver && linksOf(submitted, code, file).some(({ local }) => local === use.receiver)) return false;

  const { builtIns, holder, suggestion } = languageFor(file)?.diagnostics ?? {};
  const { everyday = [], methods = [], properties = [] } = builtIns ?? {};
  const siblings = [...submitted.values(), ...reference.values()].filter((other) => other.repo !== repo);
  const isOffered = (member: string): boolean => siblings.some((other) => hasMember(other, member));
  const type = holder?.exec(complaint)?.[1];
  const ofSibling = type !== undefined && siblings.some((other) => other.definitionsOf(type).length > 0);

  const near = (members: readonly string[]): string[] => members.filter((member) => isOneKeyOff(name, member));
  const own = ofSibling ? [] : near(membersMade(outline));
  // Where one of the sibling's names has gone from the file, a word like our own may well stand for that.
  const hasLostOne = (): boolean => expected.some((one) => !membersUsed(outline).includes(one) && isOffered(one));
  const meant = [
    ...near(ofSibling ? [] : use && !use.call ? properties : [...everyday, ...methods, ...properties]),
    ...near([...expected, ...(suggestion?.exec(complaint)?.slice(1) ?? [])]),
    ...(own.length > 0 && hasLostOne() ? [] : own),
  ];
  // A sibling may have a member of the same name as a list's. Only the type can tell the two apart.
  const isTheirs = (member: string): boolean => (type === undefined || ofSibling) && isOffered(member);
  return meant.length > 0 && !isOffered(name) && !hasMember(code, name) && !meant.some(isTheirs);
}

/** Whether an error comes from such a slip. One that is met in a loop's head may be reported as a value of the wrong shape. */
export function isAboutSlip(
  { kind, subject = '', detail, compiler, frames: [place] }: Diagnostic,
  versions: Versions,
): boolean {
  if (place && kind === 'member') return isSlip(versions, place, subject, detail);
  if (!place || compiler || kind !== 'shape') return false;
  const uses = versions.submitted.get(place.repo)?.outline(place.file)?.uses ?? [];
  return uses.some(({ name, receiver, line }) => receiver && line === place.line && isSlip(versions, place, name));
}
