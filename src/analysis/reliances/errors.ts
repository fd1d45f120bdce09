import { mentions } from '../../common/text.ts';
import { addedCode } from '../source.ts';
import { quotedIn } from '../wording.ts';
import type { Finder, Reliance } from './reliance.ts';

const RAISED = /\b(?:raise|throw(?: new)?)\s+(?:\w+\.)*([A-Z]\w*)/;
const EXPECTS = /raises|throw|rejects|instanceof/i;
const EXPECTS_SOME = /(?:\.throw|\bthrows|\btoThrow(?:Error)?|\brejects)\(/;
const ERROR_CLASS = /\b[A-Z]\w*(?:Error|Exception)\b/g;
const SPEAKS_OF_FAILURE = /throw|rais|reject|refus|error|exception|invalid|fail|must|allow/i;

/** The classes of error that a line of a test expects, or `undefined` for any. What it raises itself is its own affair. */
function expectedBy(line: string): (string | undefined)[] {
  if (!EXPECTS.test(line)) return [];
  const named = line.match(ERROR_CLASS)?.filter((name) => name !== RAISED.exec(line)?.[1]);
  return named ?? (EXPECTS_SOME.test(line) && !/\bnot\b/.test(line) ? [undefined] : []);
}

/** What a new line of the reference raises and a new line of a test expects. Those that are expected by name come first. */
export const sharedErrors: Finder = (reference, tests) => {
  const expected = tests.flatMap((test) =>
    addedCode(test).flatMap(([text, line]) => expectedBy(text).map((name) => ({ name, test, line }))),
  );
  const reliances = reference.flatMap((origin) =>
    addedCode(origin).flatMap(([text, line]): Reliance[] => {
      const identifier = RAISED.exec(text)?.[1];
      const asked = expected.find(({ name }) => name === identifier) ?? expected.find(({ name }) => !name);
      if (!identifier || !asked) return [];
      const tellsOfIt = (task: string): boolean =>
        SPEAKS_OF_FAILURE.test(task) || quotedIn(task).some((quoted) => quoted.includes(' ') && text.includes(quoted));
      return [
        {
          ...{ kind: 'error', identifier, test: asked.test, line: asked.line, origin, isAnyError: !asked.name },
          offer: { name: identifier, as: 'top-level', line },
          isStatedIn: (task) => (asked.name ? mentions(task, identifier) : tellsOfIt(task)),
          // Only the file's own custom can tell which class to raise.
          isKnownFrom: () => asked.name !== undefined && mentions(origin.before ?? '', identifier),
        },
      ];
    }),
  );
  return reliances.sort((a, b) => Number(a.isAnyError) - Number(b.isAnyError));
};
