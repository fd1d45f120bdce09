import type { Definition, Outline } from '../languages/shared/facts.ts';
import type { Way } from '../languages/shared/syntax.ts';
import { outlineOf } from './outline.ts';
import type { Source } from './source.ts';
import { namesIn } from './wording.ts';

/** A name that code offers to others. */
export interface Offer {
  name: string;
  as: Way;
  line: number;
  /** What it is the name, a parameter or the serial name of. */
  definition?: Definition;
  /** It may well be there by chance, or because the language dictates it. */
  isDoubtful?: boolean;
}

/** For languages that cannot be parsed: a name after a keyword, a key or column that starts a line, a typed function. */
const DECLARED = new RegExp(
  [
    /\b(?:def|fun|func|function|class|struct|enum|module|define|table|column|view|add|export)\s+(?=(?:self\.|if not exists\s+)?(\w+))/,
    /^\s*"?(\w+)"?\s*(?:[:=]|\(\)|\s(?:text|int|bigint|bool|varchar|numeric|timestamp|real|uuid|json))/,
    /^\w[\w\s*]*[\s*](\w+)\(/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

function guessedOffers({ lines }: Source): Offer[] {
  return lines.flatMap((text, index) =>
    (['top-level', 'member'] as const).flatMap((as) => [
      ...[...text.matchAll(DECLARED)].map((match) => ({
        name: match.slice(1).find(Boolean) ?? '',
        as,
        line: index + 1,
      })),
      ...namesIn(text).map((name) => ({ name, as, line: index + 1, isDoubtful: true })),
    ]),
  );
}

export const parameterNames = ({ parameters = [] }: Definition): string[] =>
  parameters.flatMap(({ name, keys = [] }) => [name, ...keys]);

function parsedOffers({ syntax, literals }: Source, outline: Outline): Offer[] {
  const defined = outline.definitions.flatMap((definition) => {
    const { name, owner, serialName, line } = definition;
    const offer = (name: string, as: Way): Offer => ({ name, as, line, definition });
    return [
      offer(name, owner ? 'member' : 'top-level'),
      ...(owner && [owner, syntax?.constructorName].includes(name) ? [offer(owner, 'top-level')] : []),
      ...(serialName ? [offer(serialName, 'key')] : []),
      ...parameterNames(definition).map((parameter) => offer(parameter, 'parameter')),
    ];
  });
  return [
    ...defined,
    ...outline.exports.map((name): Offer => ({ name, as: 'top-level', line: 1 })),
    ...outline.fields.map(({ name, access, line }): Offer => ({ name, as: access === 'write' ? 'key' : 'read', line })),
    // A method that is only called may be anyone's.
    ...outline.uses.flatMap(({ name, receiver, call, line }): Offer[] =>
      receiver && !call ? [{ name, as: 'read', line }] : [],
    ),
    // A string can name a member, as in `setattr(x, "size", 1)`.
    ...literals.map(({ text, line }): Offer => ({ name: text, as: 'member', line, isDoubtful: true })),
  ];
}

export function offersOf(source: Source): Offer[] {
  const isDictated = ({ name, as }: Offer): boolean =>
    name.length < 2 || /^__\w+__$/.test(name) || Boolean(source.syntax?.dictated?.[as]?.includes(name));
  return (source.outline ? parsedOffers(source, source.outline) : guessedOffers(source))
    .filter(({ name }) => /\p{L}/u.test(name))
    .map((offer) => (isDictated(offer) ? { ...offer, isDoubtful: true } : offer));
}

/** What a change defines in one file. */
export interface Defined {
  /** Those that are new or have a new signature, each with what it was. That can be several, where there are overloads. */
  definitions: Map<Definition, Definition[]>;
  exports: string[];
}

export async function definedIn({ file, before = '', outline, added }: Source): Promise<Defined> {
  const old = await outlineOf(file, before);
  const keyOf = ({ owner, name }: Definition): string => `${owner} ${name}`;
  const isTouched = ({ line, endLine }: Definition): boolean => [...added].some((at) => line <= at && at <= endLine);
  // Of overloads, the last is the one that is implemented.
  const touched = new Map(outline?.definitions.filter(isTouched).map((each) => [keyOf(each), each]));
  const definitions: Defined['definitions'] = new Map();
  for (const [key, definition] of touched) {
    const earlier = old?.definitions.filter((each) => keyOf(each) === key) ?? [];
    const isChanged = definition.parameters && !earlier.some(({ signature }) => signature === definition.signature);
    if (earlier.length === 0 || isChanged) definitions.set(definition, earlier);
  }
  return { definitions, exports: outline?.exports.filter((name) => !old?.exports.includes(name)) ?? [] };
}

/** The function that a line is in. */
export function functionAt(outline: Outline | undefined, at: number): Definition | undefined {
  return outline?.definitions.findLast(({ parameters, line, endLine }) => parameters && line <= at && at <= endLine);
}
