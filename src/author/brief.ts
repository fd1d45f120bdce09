import { readFile } from 'node:fs/promises';
import type { Question } from '../attempt/job.ts';
import { sum } from '../common/collections.ts';
import { fairLimit, shorten } from '../common/text.ts';
import { tagged } from '../model/quoting.ts';
import { packagePath } from '../store/package.ts';
import { COPIED_WORDS } from './copies.ts';
import { type Draft, listOf } from './draft.ts';
import type { Exhibit } from './material.ts';

/** With the directions, it stays within what one argument of a command can hold. */
const INLINE_BYTES = 100_000;

const SENT_BACK =
  'An earlier draft was sent back. It is above, under `draft/`, with the findings. Mend each finding, look for others of ' +
  'its kind, and keep what was right. Write your answer files whole, with any waivers that you still want.';

/** Each turn is a new agent, so one that mends a draft is told everything again. */
export async function questionFor(material: readonly Exhibit[], earlier: Draft | undefined): Promise<Question> {
  const directions = await readFile(packagePath('assets/agents/author.md'), 'utf8');
  const returned = earlier ? Object.entries({ ...earlier.answers, 'findings.md': listOf(earlier.findings) }) : [];
  const exhibits = [
    ...material,
    ...returned.map(([name, text]) => ({ file: `draft/${name}`, content: text, inline: text })),
  ];
  const shown = exhibits.flatMap(({ file, inline }) => (inline ? { file, inline } : []));
  const lengths = shown.map(({ inline }) => inline.length);
  const bytesPerCharacter = sum(shown.map(({ inline }) => Buffer.byteLength(inline))) / sum(lengths);
  const limit = fairLimit(lengths, INLINE_BYTES / bytesPerCharacter);
  const brief = [
    directions.replace('{{copied}}', String(COPIED_WORDS)).trim(),
    ...shown.map(({ file, inline }) => tagged('material', shorten(inline, limit), { file })),
    earlier ? SENT_BACK : 'Now write `$LOCKSTEP_ANSWERS/task.md`.',
  ];
  return {
    // Providers refuse half of a surrogate pair, and an argument cannot hold a NUL.
    brief: Buffer.from(brief.join('\n\n')).toString().replaceAll('\0', ''),
    files: Object.fromEntries(exhibits.map(({ file, content }) => [file, content])),
  };
}
