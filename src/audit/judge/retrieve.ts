import MiniSearch from 'minisearch';
import type { Bank, Lesson } from './bank.ts';
import type { Case } from './judge.ts';

const RETRIEVED = 6;
/** A lesson that has helped this much more than it misled is offered even when no word matches. */
const PROVEN = 3;

const STOP_WORDS = new Set(
  `the and that this with for from when not are was its has have but does any all can only into than then there which
  what they their should must will would one also test task`.split(/\s+/),
);

/** The words that tell texts apart, with names split into theirs and plain endings dropped. */
export function termsOf(text: string): string[] {
  const words =
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/\p{L}{3,}/gu) ?? [];
  const stems = words.map((word) =>
    STOP_WORDS.has(word) ? word : word.replace(/(?<=.{3})(ing|e[ds]|e|(?<!s)s)$/, ''),
  );
  return stems.filter((stem) => !STOP_WORDS.has(stem));
}

export function strengthOf({ helped, misled }: Lesson): number {
  return (helped + 1) / (helped + misled + 2);
}

/** The lessons most relevant to a case, of those not learned from any of `own`: its id, and its group's. */
export function retrieve(bank: Bank, { material, property, checked }: Case, own: readonly string[]): Lesson[] {
  const eligible = bank.lessons.filter(
    (lesson) =>
      lesson.property === property && lesson.retired === undefined && !lesson.sources.some((id) => own.includes(id)),
  );
  const index = new MiniSearch<Lesson>({ fields: ['when', 'lesson'], tokenize: termsOf });
  index.addAll(eligible);
  const files = [...material.reference, ...material.tests].map(({ file }) => file);
  const query = [material.task, ...checked.findings.map(({ kind, text }) => `${kind} ${text}`), ...files].join('\n');
  const hits = index.search(query, { boost: { when: 2 }, tokenize: (text) => [...new Set(termsOf(text))] });
  const relevance = new Map(hits.map(({ id, score }) => [id, score]));
  const rank = (lesson: Lesson): number => (relevance.get(lesson.id) ?? 0) * strengthOf(lesson);
  return eligible
    .filter((lesson) => relevance.has(lesson.id) || lesson.helped - lesson.misled >= PROVEN)
    .sort((a, b) => rank(b) - rank(a) || strengthOf(b) - strengthOf(a))
    .slice(0, RETRIEVED);
}
