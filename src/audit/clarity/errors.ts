import { mentions } from '../../common/text.ts';
import { errorRaisedBy, errorsExpectedBy } from '../../syntax/errors.ts';
import type { Given, Reliance, Source } from './source.ts';

/** A class of error that a test insists on, which a file raises for the first time. */
export function unstatedErrors(reference: readonly Source[], tests: readonly Source[], given: Given): Reliance[] {
  if (given.fragments) return [];
  return tests.flatMap((test) =>
    test.lines.flatMap((text, index) =>
      errorsExpectedBy(text).flatMap((identifier): Reliance[] => {
        if (mentions(given.task, identifier) || test.before.includes(text.trim())) return [];
        const origin = reference.find(
          ({ before, lines }) =>
            !mentions(before, identifier) && lines.some((line) => errorRaisedBy(line) === identifier),
        );
        return origin ? [{ kind: 'error', identifier, test, line: index + 1, origin }] : [];
      }),
    ),
  );
}
