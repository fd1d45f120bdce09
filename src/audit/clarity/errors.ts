import { errorRaisedBy, errorsExpectedBy, expectsSomeError } from '../../analysis/errors.ts';
import { mentions } from '../../common/text.ts';
import { quotedIn } from '../wording.ts';
import type { Given, Reliance, Source } from './source.ts';

const SPEAKS_OF_FAILURE = /throw|rais|reject|refus|error|exception|invalid|fail|must|allow/i;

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

/** A new test expects a new error, of whatever class, and the task speaks of no failure at all. */
export function unstatedFailures(reference: readonly Source[], tests: readonly Source[], given: Given): Reliance[] {
  if (given.fragments || SPEAKS_OF_FAILURE.test(given.task)) return [];
  const isNew = ({ before }: Source, text: string): boolean => !before.includes(text.trim());
  const messages = quotedIn(given.task).filter((quoted) => quoted.includes(' '));
  const [raised] = reference.flatMap((origin) =>
    origin.lines.flatMap((text) => {
      const identifier = errorRaisedBy(text);
      return identifier && isNew(origin, text) && !messages.some((message) => text.includes(message))
        ? { identifier, origin }
        : [];
    }),
  );
  if (!raised) return [];
  return tests.flatMap((test) => {
    const line = test.lines.findIndex((text) => expectsSomeError(text) && isNew(test, text)) + 1;
    return line > 0 ? { kind: 'error' as const, test, line, ...raised } : [];
  });
}
