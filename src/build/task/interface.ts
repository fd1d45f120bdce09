import { type Defined, definedIn, functionAt, parameterNames } from '../../analysis/defines.ts';
import { isCode } from '../../analysis/file-roles.ts';
import { type Reliance, reliancesOf } from '../../analysis/reliances/index.ts';
import type { Source } from '../../analysis/source.ts';
import { fragmentsOf } from '../../analysis/wording.ts';
import { mentions } from '../../common/text.ts';
import type { Definition } from '../../languages/shared/facts.ts';
import { isSource, type Material, readAtBase } from './material.ts';

const MAX_LITERAL = 300;

export interface Entry {
  path: string;
  definition: Definition;
  isNew: boolean;
}

/** Something that only running the tests showed them to need. A `line` of code stands for the number in it. */
export interface Proven {
  as: 'name' | 'text' | 'line';
  text: string;
  path: string;
  /** The public class or function that has it. */
  within: string | undefined;
}

/** What the hidden tests rely on in one repository, and that nobody could guess. */
export interface Interface {
  definitions: Entry[];
  exports: { path: string; name: string }[];
  /** Options, keys and attributes. */
  names: string[];
  /** Classes of error, and the function that raises each. */
  errors: { name: string; path: string; within?: string }[];
  /** Messages and codes. */
  literals: string[];
  /** Files, routes and statuses. */
  addresses: Pick<Reliance, 'kind' | 'identifier'>[];
  proven?: Proven[];
}

export async function interfacesOf(materials: readonly Material[]): Promise<Interface[]> {
  const all = (side: 'sources' | 'tests'): Source[] => materials.flatMap((material) => material[side]);
  // One repository's tests may call another's code.
  const reliances = reliancesOf(all('sources'), all('tests')).filter(({ test, line }) => test.added.has(line));
  const interfaces = await Promise.all(materials.map((material) => interfaceOf(material, reliances)));
  const defined = new Set(interfaces.flatMap(({ definitions }) => definitions.flatMap(namesIn)));
  // What one repository defines, another only uses. An option of one word may be passed through, though.
  return interfaces.map((each) => ({
    ...each,
    names: each.names.filter((name) => !defined.has(name) || /^[a-z][a-zA-Z]*$/.test(name)),
  }));
}

function namesIn({ definition }: Entry): string[] {
  return [definition.name, definition.serialName ?? [], definition.signature.match(/[\w$]+/g) ?? []].flat();
}

function definitionsIn(source: Source, { definitions }: Defined, reliances: readonly Reliance[]): Entry[] {
  const isAsked = (name: string | undefined): boolean => reliances.some(({ identifier }) => identifier === name);
  return [...definitions].flatMap(([definition, earlier]) => {
    const { name, owner, parameters } = definition;
    const offers = reliances.flatMap(({ offer }) => (offer?.definition === definition ? offer : []));
    // A script's private variable cannot be what a test means by that name.
    if (!definition.public && !owner && !parameters && !name.startsWith('_') && !source.syntax?.sharesPackage)
      return [];
    if (owner?.startsWith('_') && !isAsked(owner)) return [];
    // Every type has the methods that the language dictates, so the test must name this one.
    const isNamed = offers.some(({ as, isDoubtful }) => as !== 'parameter' && (!isDoubtful || isAsked(owner)));
    const olds = earlier.map(parameterNames);
    const isReshaped = !olds.some((old) => old.join() === parameterNames(definition).join());
    const gainsOption = offers.some(
      (offer) => offer.as === 'parameter' && offer.name.includes('_') && !olds.flat().includes(offer.name),
    );
    const isNew = earlier.length === 0;
    const isListed = (isNamed && isReshaped) || (!isNew && definition.public && gainsOption);
    return isListed ? { path: source.file, definition, isNew } : [];
  });
}

/** Where all that a file imports can be reached through it, only a package that a test takes the name from means that. */
function isMeantExport({ origin: { file, syntax }, from, offer }: Reliance): boolean {
  if (offer?.as !== 'top-level') return false;
  const { facadeOf } = syntax?.modules ?? {};
  return !facadeOf || (from !== undefined && facadeOf(file) === from.split('.').at(-1));
}

/** Where the reference has only one word of a route, the rest is the test's own data. */
function isOffered({ kind, identifier, origin }: Reliance): boolean {
  return kind !== 'route' || Boolean(origin.outline?.routes.some(({ path }) => path === identifier));
}

function errorOf({ identifier, origin, offer }: Reliance): Interface['errors'][number] {
  const home = functionAt(origin.outline, offer?.line ?? 0);
  // A private helper is the solution's business.
  const within = home?.public ? [home.owner, home.name].filter(Boolean).join('.') : undefined;
  return { name: identifier, path: origin.file, within };
}

async function interfaceOf({ part, sources }: Material, all: readonly Reliance[]): Promise<Interface> {
  const of = (...kinds: Reliance['kind'][]): Reliance[] =>
    all.filter(({ kind, origin }) => kinds.includes(kind) && sources.includes(origin));
  const named = of('name');
  const [definitions, exports]: [Entry[], Interface['exports']] = [[], []];
  for (const source of sources) {
    const defined = await definedIn(source);
    const own = definitionsIn(source, defined, named);
    const isExported = (name: string): boolean =>
      named.some((each) => each.origin === source && each.identifier === name && isMeantExport(each)) &&
      !own.some(({ definition }) => definition.name === name);
    definitions.push(...own);
    exports.push(...defined.exports.filter(isExported).map((name) => ({ path: source.file, name })));
  }
  const listed = new Set([...definitions.flatMap(namesIn), ...exports.map(({ name }) => name)]);
  const base = await readAtBase(part, (path) => isCode(path) && isSource(path));
  const unknown = (texts: readonly string[]): string[] =>
    [...new Set(texts)].filter((text) => !listed.has(text) && !(/^\w+$/.test(text) && mentions(base, text)));

  // A message that is elsewhere in the base is no help to someone who does not know to look for it.
  const old = sources.map(({ before }) => before).join('\n');
  const texts = of('message', 'value').map(({ kind, literal = '', identifier }) => {
    const isWhole = literal.length <= MAX_LITERAL && (kind === 'message' || fragmentsOf(literal).includes(identifier));
    return (isWhole && literal) || identifier;
  });
  const isWritten = ({ origin, offer }: Reliance): boolean =>
    offer?.as === 'parameter' ||
    (offer?.as !== 'top-level' && !(offer?.definition && offer.isDoubtful) && origin.added.has(offer?.line ?? 0));
  // A string that is also a key, or is written as a name is, is listed among the names.
  const isKey = ({ identifier, offer }: Reliance): boolean => offer?.as !== 'member' || /[a-z][A-Z_]/.test(identifier);
  const keys = new Set(named.filter((each) => isWritten(each) && isKey(each)).map(({ identifier }) => identifier));
  const literals = unknown(texts).filter((text) => !old.includes(text) && !keys.has(text) && !/^\.+\//.test(text));
  const names = unknown(named.filter(isWritten).map(({ identifier }) => identifier)).filter(
    (name) => !literals.includes(name),
  );
  const told = [...literals, ...definitions.map(({ path }) => path), ...exports.map(({ path }) => path)].join('\n');
  const addresses = of('module', 'route', 'status').filter(
    (each) => isOffered(each) && !each.isStatedIn(told) && !each.isKnownFrom(base),
  );
  return { definitions, exports, names, errors: of('error').map(errorOf), literals, addresses };
}
