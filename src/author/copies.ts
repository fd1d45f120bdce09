import { phrase, wordsOf } from '../analysis/wording.ts';

export const COPIED_WORDS = 12;

const FENCED = /^[ \t]*(`{3,}|~{3,})[^\n`]*\n[\s\S]*?^[ \t]*\1/m;
const CODE_SPAN = /(``[^\n]+?``|`[^`]+`)/;

/** The draft's runs of words that the source has too. Code in the middle of a run neither counts nor ends it. */
export function copiedRuns(draft: string, source: string): string[] {
  const known = phrase(source);
  const passages = draft.replace(new RegExp(FENCED, 'gm'), '\n\n').split(/\n\s*\n/);
  return passages.flatMap((passage) => {
    const words = passage
      .split(CODE_SPAN)
      .flatMap((part, index) => wordsOf(part).map((word) => ({ word, isProse: index % 2 === 0 })));
    const prose = words.flatMap(({ isProse }, at) => (isProse ? at : []));
    const runOf = (first: number, last: number): string =>
      words
        .slice(prose[first], (prose[last] ?? 0) + 1)
        .map(({ word }) => word)
        .join(' ');
    const isCopy = (first: number, last: number): boolean =>
      last < prose.length && known.includes(` ${runOf(first, last)} `);
    const runs: string[] = [];
    for (let first = 0; first < prose.length; first++) {
      let last = first + COPIED_WORDS - 1;
      if (!isCopy(first, last)) continue;
      while (isCopy(first, last + 1)) last++;
      runs.push(runOf(first, last));
      first = last;
    }
    return runs;
  });
}
