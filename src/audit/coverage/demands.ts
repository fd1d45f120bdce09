import { fragmentsOf, looksLikeCode, phrase, quotedIn, STRING, wordsOf } from '../../analysis/wording.ts';
import { mentions } from '../../common/text.ts';

const WORD = /[A-Za-z_][\w]{2,}|\b\d{3,}\b/g;
const KEYWORD =
  /^(null|None|nil|true|false|undefined|return|throw|raise|new|else|case|not|and|Err|Some|self|this|int|str|string)$/i;

/** Finds in a piece of code a message or a name that the task asks for, and that the rest of its file lacks. */
export function demandFinder(task: string): (piece: string, rest: string) => string | undefined {
  const stated = phrase(task);
  const quoted = quotedIn(task).join('\n');
  return (piece, rest) => {
    const strings = [...piece.matchAll(STRING)].flatMap((match) => fragmentsOf(match.slice(1).find(Boolean) ?? ''));
    const message = strings.find(
      (text) => wordsOf(text).length >= 2 && text.length >= 8 && stated.includes(phrase(text)) && !rest.includes(text),
    );
    const isAskedFor = (word: string): boolean =>
      mentions(looksLikeCode(word) || /^\d/.test(word) ? task : quoted, word);
    // The words of a message are prose, and name nothing.
    const words = piece.replace(STRING, (text) => (/\s/.test(text) ? '' : text)).match(WORD) ?? [];
    return message ?? words.find((word) => !KEYWORD.test(word) && isAskedFor(word) && !mentions(rest, word));
  };
}
