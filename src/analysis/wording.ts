export const STRING = /"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`((?:[^`\\]|\\.)*)`/g;

/** Where a value goes into a text: `{}`, `{name}`, `%s`, `%02X`, `%(name)r`. */
export const PLACEHOLDER = /\{[\w.:!?#<>]*\}|%(?:\(\w+\))?[-+#\d.]*[sdifgrvqwxXoT]/g;
/** That, or what a regular expression leaves open. */
const HOLE = /\$?\{[^{}"']*\}|%(?:\(\w+\))?[-+#\d.]*[sdvqwfxrT]|\\[dwDWS][+*?]?|\.[+*]\??|\[[^\]]*\][+*]|\|/;

export function wordsOf(text: string): string[] {
  return (
    text
      .replace(/\\(?:[nrts]|b)[+*]?/g, ' ')
      .toLowerCase()
      .match(/[\p{L}\p{N}_]+/gu) ?? []
  );
}

/** Its words between single spaces, so that `includes` finds a phrase whatever its case, punctuation and wrapping. */
export function phrase(text: string): string {
  return ` ${wordsOf(text).join(' ')} `;
}

/** Finds these words in a row, whatever their case and whatever stands between them. */
export function patternOf(words: readonly string[]): RegExp {
  const between = String.raw`(?:\\[nrtsb]|[^\p{L}\p{N}_]){1,200}`;
  return new RegExp(String.raw`(?<![\p{L}\p{N}_](?<!\\[nrt]))${words.join(between)}(?![\p{L}\p{N}_])`, 'iu');
}

/** The fixed parts of a string or pattern. */
export function fragmentsOf(literal: string): string[] {
  return literal
    .split(HOLE)
    .map((fragment) => fragment.trim())
    .filter(Boolean);
}

/** Written as no word of prose is: camelCase, snake_case or the like. */
export function looksLikeCode(word: string): boolean {
  return /[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z\d]/.test(word);
}

export function namesIn(text: string): string[] {
  return (text.match(/[A-Za-z_]\w*/g) ?? []).filter(looksLikeCode);
}

/** What a task sets in backticks or quotes. */
export function quotedIn(task: string): string[] {
  const quoted = task.matchAll(/```[^\n]*\n(.*?)```|`([^`]+)`|"([^"\n]+)"|“([^”\n]+)”|(?<!\w)'([^'\n]+)'/gs);
  return [...quoted].map((match) => match.slice(1).find(Boolean) ?? '');
}

export function withoutSpace(text: string): string {
  return text.replace(/\s+/g, '');
}
