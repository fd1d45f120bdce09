const NAMES_AN_ERROR =
  /^\s*(?:E +|Caused by: )?(?:[\w.$]*(?:Error|Exception)\b(?: ?\[\w+\])?(?::|$)|error(?:\[\w+\])?:|panic:)/;
/** After a traceback, the line at the margin names the exception, whatever its class is called. */
const AFTER_TRACEBACK = /^ +File ".*\n(?: .*\n)*(\S.*)/gm;

/** The line of a failure's message, or of a log, that names its error. */
export function errorLine(text: string): string | undefined {
  const lines = text.split('\n').map((line) => line.slice(0, 1000));
  const raised = [...lines.join('\n').matchAll(AFTER_TRACEBACK)].at(-1)?.[1];
  return (raised ?? lines.find((line) => NAMES_AN_ERROR.test(line)))?.trim();
}
