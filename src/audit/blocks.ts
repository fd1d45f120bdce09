import { diffLines } from 'diff';
import type { ChangedFile } from '../analysis/source.ts';
import type { Edit } from '../languages/shared/syntax.ts';

/** Past this many changed lines a diff takes too long, and the file counts as rewritten. */
export const LONGEST_DIFF = 4000;

/** A stretch of a file's new text, by offsets. */
export interface Span {
  start: number;
  end: number;
}

/** A run of changed lines. The span is what was added. */
export interface Block extends Span {
  removed: string;
  /** Unchanged lines since the block before it. */
  gap: number;
}

export function blocksOf({ before = '', after = '' }: ChangedFile): Block[] {
  const parts = diffLines(before, after, { maxEditLength: LONGEST_DIFF });
  if (!parts) return [{ start: 0, end: after.length, removed: before, gap: 0 }];
  const blocks: Block[] = [];
  let [offset, gap] = [0, 0];
  for (const { value, added, removed, count } of parts) {
    if (added || removed) {
      const open = gap === 0 ? blocks.at(-1) : undefined;
      const block = open ?? { start: offset, end: offset, removed: '', gap };
      if (!open) blocks.push(block);
      if (removed) block.removed += value;
      else block.end += value.length;
    }
    gap = added || removed ? 0 : count;
    if (!removed) offset += value.length;
  }
  return blocks;
}

/** As git makes them: blocks whose three lines of context touch are one hunk. */
export function hunksOf(blocks: readonly Block[]): Block[][] {
  const hunks: Block[][] = [];
  for (const block of blocks) {
    const open = block.gap <= 6 ? hunks.at(-1) : undefined;
    if (open) open.push(block);
    else hunks.push([block]);
  }
  return hunks;
}

export function undo({ start, end, removed }: Block): Edit {
  return { start, end, text: removed };
}

/** The edits are in order, and do not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  return edits.reduceRight((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
