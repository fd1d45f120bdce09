import { distinct, groupBy } from '../../common/collections.ts';
import { mentions } from '../../common/text.ts';
import type { Way } from '../../languages/shared/syntax.ts';
import { offersOf } from '../defines.ts';
import { type Ask, asksOf } from '../uses.ts';
import type { Finder, Reliance } from './reliance.ts';

/** The offers that can answer each way of asking. Two sides that merely read the same name owe each other nothing. */
const ANSWERS: Record<Ask['as'], Way[]> = {
  'top-level': ['top-level'],
  member: ['top-level', 'member', 'key'],
  read: ['top-level', 'member', 'key'],
  key: ['member', 'key', 'parameter', 'read'],
  text: ['top-level', 'member', 'key', 'read'],
};

/** Functions, types, members, keys and options. */
export const sharedNames: Finder = (reference, tests) => {
  const offered = reference.flatMap((origin) =>
    distinct(offersOf(origin), ({ name, as, line, definition, isDoubtful }) =>
      [name, as, isDoubtful, definition?.line, origin.added.has(line)].join(),
    ).map((offer) => ({ offer, origin })),
  );
  const offers = groupBy(offered, ({ offer }) => `${offer.as} ${offer.name}`);
  const asks = distinct(
    tests.flatMap((test) => asksOf(test).map((ask) => ({ ...ask, test }))),
    ({ name, as, line, from, isDoubtful, test }) =>
      [name, as, isDoubtful, test.added.has(line), test.syntax?.modules?.facadeOf && from].join(),
  );
  return asks.flatMap(({ name, as, isDoubtful, ...asked }) => {
    const isIn = (text: string): boolean => mentions(text, name);
    return ANSWERS[as]
      .flatMap((way) => offers.get(`${way} ${name}`) ?? [])
      .map(
        (answer): Reliance => ({
          ...{ kind: 'name', identifier: name, ...asked, ...answer, isStatedIn: isIn, isKnownFrom: isIn },
          isDoubtful: isDoubtful || answer.offer.isDoubtful,
        }),
      );
  });
};
