import { statesNumber } from '../../../analysis/stated.ts';
import { groupBy } from '../../../common/collections.ts';
import { mentions } from '../../../common/text.ts';
import { allTokens, type Probe, type Reading, replacing } from './probe.ts';
import { isNumber, type Token } from './tokens.ts';

/** Those that code and tests share by chance, and statuses that go without saying. */
const PLAIN = [0, 1, 2, 200, 404, 500];

const RADIX: Record<string, number> = { '0x': 16, '0o': 8, '0b': 2 };

function next({ text }: Token): string {
  const radix = RADIX[text.slice(0, 2).toLowerCase()];
  if (radix) return text.slice(0, 2) + (BigInt(text) + 1n).toString(radix);
  return text.replace(/^\d+/, (whole) => `${BigInt(whole) + 1n}`);
}

/** Limits, defaults, codes and statuses. */
export function numberProbes({ task, reference, tests }: Reading): Probe[] {
  const [written, expected] = [reference, tests].map((files) =>
    groupBy(
      allTokens(files).filter((token) => token.isNew && isNumber(token)),
      ({ text }) => Number(text),
    ),
  );
  return [...(written ?? [])].flatMap(([value, tokens]): Probe[] => {
    const here = tokens.filter(({ place, text, source }) => place === 'code' && !mentions(source.before ?? '', text));
    const [first] = here;
    const isStated = (text: string): boolean =>
      statesNumber(task, value) || (/^0[ob]/i.test(text) && task.includes(text.slice(2)));
    const there = expected?.get(value);
    if (!first || !there || PLAIN.includes(value) || isStated(first.text)) return [];
    const [edits = [], agreeing = []] = [here, there].map((side) => side.map((token) => replacing(token, next(token))));
    const alteration = { reference: edits, tests: agreeing };
    return [{ kind: 'value', identifier: first.text, altered: next(first), alterations: [alteration] }];
  });
}
