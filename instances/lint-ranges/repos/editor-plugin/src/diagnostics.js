import { runLinter } from './linter.js';

/** What the editor underlines in a document. */
export function lint(program, text) {
  const lines = text.split(/\r?\n/);
  return runLinter(program, text).map(({ line, message }) => ({
    line: line - 1,
    start: 0,
    end: lines[line - 1].length,
    message,
  }));
}
