const RAISED = /\b(?:raise|throw(?: new)?)\s+(?:\w+\.)*([A-Z]\w*)/;
const EXPECTS = /raises|throw|rejects|instanceof/i;
const EXPECTS_SOME = /(?:\.throw|\bthrows|\btoThrow(?:Error)?|\brejects)\(/;
const ERROR_CLASS = /\b[A-Z]\w*(?:Error|Exception)\b/g;

/** The class of error that a line of code raises. */
export function errorRaisedBy(line: string): string | undefined {
  return RAISED.exec(line)?.[1];
}

/** The classes of error that a line of a test expects. What it raises itself is its own affair. */
export function errorsExpectedBy(line: string): string[] {
  if (!EXPECTS.test(line)) return [];
  return (line.match(ERROR_CLASS) ?? []).filter((name) => name !== errorRaisedBy(line));
}

/** Whether a line of a test expects an error without naming its class. */
export function expectsSomeError(line: string): boolean {
  return EXPECTS_SOME.test(line) && !/\bnot\b/.test(line) && line.match(ERROR_CLASS) === null;
}
