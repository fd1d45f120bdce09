import type { Offer } from '../../../analysis/defines.ts';
import type { Reliance } from '../../../analysis/reliances/index.ts';
import type { Source } from '../../../analysis/source.ts';
import { statesName } from '../../../analysis/stated.ts';
import { looksLikeCode } from '../../../analysis/wording.ts';
import { isBuiltIn } from '../../../classify/spelling.ts';
import { groupBy } from '../../../common/collections.ts';
import { mentions } from '../../../common/text.ts';
import { type Alteration, allTokens, otherWord, type Probe, type Reading, replacing } from './probe.ts';
import type { Token } from './tokens.ts';

type Offered = Reliance & { offer: Offer };

const OWN = ['this', 'self', 'cls'];

const lead = ({ source, start }: Token): string => source.text.slice(Math.max(0, start - 80), start);
const trail = ({ source, end }: Token): string => source.text.slice(end, end + 8);

/** The `a` of `a.name`. It is empty where what stands before the dot is no plain name. */
function receiverOf(token: Token): string | undefined {
  return /([\w$]*)\??(?:(?<!\.)\.|::|->)\s*$/.exec(lead(token))?.[1];
}

/** Whether it names a member or a key there, and not a variable. */
function isMember(token: Token): boolean {
  const { text, line, place, source } = token;
  if (place === 'text') return /["'`]$/.test(lead(token)) && /^\\?["'`]/.test(trail(token));
  if (place === 'shorthand' || receiverOf(token) !== undefined) return true;
  const { definitions = [], fields = [] } = source.outline ?? {};
  const isHere = (each: { name: string; line: number }): boolean => each.name === text && each.line === line;
  const isKey = /^\s*(:(?!:)|=(?!=))/.test(trail(token)) && fields.some(isHere);
  return isKey || definitions.some((each) => each.owner && isHere(each));
}

function ownerAt({ outline }: Source, at: number): string | undefined {
  return outline?.definitions.find(({ owner, line, endLine }) => !owner && line <= at && at <= endLine)?.name;
}

/** Whether the base already has this very thing: the same member of the same receiver, class or function. */
function isOld(token: Token, namesakes: readonly Token[], base: string): boolean {
  const receiver = receiverOf(token);
  if (receiver && !OWN.includes(receiver)) return mentions(base, `${receiver}.${token.text}`);
  const owner = ownerAt(token.source, token.line);
  return namesakes.some(
    (other) =>
      !other.isNew &&
      other.source === token.source &&
      isMember(other) === isMember(token) &&
      ownerAt(other.source, other.line) === owner,
  );
}

/** With `keepsVariables`, a shorthand is spelled out, so that only its key changes. */
function renaming(reference: readonly Token[], tests: readonly Token[], keepsVariables: boolean): Alteration {
  const edit = (token: Token) => {
    const name = otherWord(token.text);
    return replacing(token, keepsVariables && token.place === 'shorthand' ? `${name}: ${token.text}` : name);
  };
  return { reference: reference.map(edit), tests: tests.map(edit) };
}

/** For a name that the base uses too, where only the new thing of that name may change. */
function carefulRenamings(offers: readonly Offered[], written: Token[], asked: Token[], base: string): Alteration[] {
  const fresh = written.filter((token) => token.isNew && !isOld(token, written, base));
  const isOffer = ({ source, line }: Token): boolean =>
    offers.some(({ origin, offer: { as, definition, line: at } }) => {
      const last = as === 'parameter' ? (definition?.endLine ?? at) : at;
      return origin === source && at <= line && line <= last;
    });
  const isVariable = offers.some(({ offer }) => offer.as === 'top-level' || offer.as === 'parameter');
  const fits = (token: Token): boolean => isMember(token) || (isVariable && token.place === 'code');
  const [all, inTests] = [fresh.filter(fits), asked.filter((token) => token.isNew && fits(token))];
  const offering = all.filter(isOffer);
  if (offering.length === 0) return [];
  const isAlike = (token: Token): boolean =>
    offering.some((offer) => offer.source === token.source && receiverOf(offer) === receiverOf(token));
  const near = all.filter((token) => isOffer(token) || isAlike(token));
  const read = inTests.filter((token) => !mentions(base, `${receiverOf(token) ?? '?'}.${token.text}`));
  const isNarrower = near.length < all.length || (read.length > 0 && read.length < inTests.length);
  return [
    renaming(all, inTests, !isVariable),
    ...(isNarrower ? [renaming(near, read.length > 0 ? read : inTests, !isVariable)] : []),
  ];
}

function isIntroduced({ identifier, offer, origin }: Offered): boolean {
  if (offer.as === 'read' && isBuiltIn(identifier)) return false;
  // What is doubtful is a string, which is probed as a value, or is dictated by the language.
  return !offer.isDoubtful || !origin.outline || (offer.as === 'key' && /^[a-z]{2}/i.test(identifier));
}

/**
 * The solver has seen what the change only moves. So it has a key that the change only reads, if its files had that
 * already, or if the base has it and it is no common word.
 */
function isInherited(name: string, offers: readonly Offered[], earlier: readonly Token[], base: string): boolean {
  const [areMembers, isRead] = [['member', 'key', 'read'], ['read']].map((ways) =>
    offers.every(({ offer, origin }) => ways.includes(offer.as) || !origin.added.has(offer.line)),
  );
  if (isRead && looksLikeCode(name) && mentions(base, name)) return true;
  const isOthers = (token: Token): boolean => ![undefined, ...OWN].includes(receiverOf(token));
  return earlier.some((token) =>
    areMembers ? isMember(token) && !isOthers(token) && (token.isNew || isRead) : token.isNew && token.place !== 'text',
  );
}

/** What stands before a method's name where it calls, or says that it replaces, the one that it inherits. */
const OVERRIDING = /(\bparent::|\bsuper(\([^()]*\))?\.|\b[Oo]verride\s[^;{(=]*)$/;

/** Whether every file that offers the name only overrides it, so that the base chose it. */
function isOverridden(name: string, offers: readonly Offered[], written: readonly Token[], base: string): boolean {
  const overriding = written.filter((token) => OVERRIDING.test(lead(token))).map(({ source }) => source);
  return offers.every(({ origin }) => overriding.includes(origin)) && mentions(base, name);
}

/** Functions, types, members, keys and options. */
export function nameProbes(
  { task, base, reference, tests, earlier }: Reading,
  reliances: readonly Reliance[],
): Probe[] {
  const offered = reliances.filter((each): each is Offered => each.kind === 'name' && each.offer !== undefined);
  const had = groupBy(earlier, ({ text }) => text);
  const [written, asked] = [reference, tests].map((files) => groupBy(allTokens(files), ({ text }) => text));
  return [...groupBy(offered.filter(isIntroduced), ({ identifier }) => identifier)].flatMap(
    ([name, offers]): Probe[] => {
      const [here, there] = [written?.get(name) ?? [], asked?.get(name) ?? []];
      if (statesName(task, name) || !there.some(({ isNew }) => isNew)) return [];
      if (isInherited(name, offers, had.get(name) ?? [], base) || isOverridden(name, offers, here, base)) return [];
      const everywhere = renaming(here, there, false);
      const careful = carefulRenamings(offers, here, there, base);
      const [first, ...others] = (mentions(base, name) ? careful : [everywhere, ...careful.slice(0, 1)]).filter(
        (each, index, all) => each.tests.length > 0 && each.reference.length !== all[index - 1]?.reference.length,
      );
      return first
        ? [{ kind: 'name', identifier: name, altered: otherWord(name), alterations: [first, ...others] }]
        : [];
    },
  );
}
