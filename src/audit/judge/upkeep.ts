import { keyOf } from '../../store/files.ts';
import type { Property } from '../audit-record.ts';
import type { Lesson } from './bank.ts';
import { strengthOf, termsOf } from './retrieve.ts';

export const MOST_LESSONS = 40;
/** A few retired lessons are kept, so that they are not learned again at once. */
export const MOST_RETIRED = 20;
const SAME_MEANING = 0.75;

export interface LessonEvent {
  action: 'added' | 'merged' | 'revised' | 'retired';
  id: string;
}

/** A lesson as the model proposes it. With `replaces`, it revises one lesson or merges several. */
export interface Proposal {
  when: string;
  lesson: string;
  replaces: string[];
}

const isActive = (lesson: Lesson): boolean => lesson.retired === undefined;
const union = (...lists: (readonly string[])[]): string[] => [...new Set(lists.flat())];

function isDuplicate(a: Pick<Lesson, 'when' | 'lesson'>, b: Pick<Lesson, 'when' | 'lesson'>): boolean {
  // "is a fault" and "is not a fault" share nearly all their words.
  const stance = ({ lesson }: typeof a): string =>
    (lesson.toLowerCase().match(/\b(not|no|never|ok|fault)\b/g) ?? []).join();
  const [ours = [], theirs = []] = [a, b].map(({ when, lesson }) => union(termsOf(`${when} ${lesson}`)));
  const all = union(ours, theirs).length;
  return stance(a) === stance(b) && ours.length + theirs.length - all >= SAME_MEANING * all;
}

/** Keeps the lessons of a bank: few, distinct, and earning their place. It changes `lessons` in place. */
export class Upkeep {
  readonly events: LessonEvent[] = [];

  constructor(readonly lessons: Lesson[]) {}

  active(property: Property): Lesson[] {
    return this.lessons.filter((lesson) => lesson.property === property && isActive(lesson));
  }

  credit(ids: readonly string[], wasRight: boolean): void {
    for (const lesson of this.lessons.filter(({ id }) => ids.includes(id))) lesson[wasRight ? 'helped' : 'misled']++;
  }

  propose(property: Property, { when, lesson, replaces }: Proposal, sources: readonly string[]): void {
    const replaced = this.active(property).filter(({ id }) => replaces.includes(id));
    const twin = this.lessons.find(
      (other) => other.property === property && !replaced.includes(other) && isDuplicate(other, { when, lesson }),
    );
    if (twin && !isActive(twin)) return;
    const [kept, ...absorbed] = twin ? [twin, ...replaced] : replaced;
    if (!kept) {
      const id = `${property}-${keyOf(
        when,
        lesson,
        this.lessons.map((other) => other.id),
      ).slice(0, 6)}`;
      this.lessons.push({ id, property, when, lesson, helped: 0, misled: 0, sources: [...sources] });
      this.events.push({ action: 'added', id });
      return;
    }
    if (!twin) Object.assign(kept, { when, lesson });
    kept.sources = union(kept.sources, sources, ...absorbed.map((other) => other.sources));
    for (const other of absorbed) {
      kept.helped += other.helped;
      kept.misled += other.misled;
      this.lessons.splice(this.lessons.indexOf(other), 1);
    }
    this.events.push({ action: twin || absorbed.length > 0 ? 'merged' : 'revised', id: kept.id });
  }

  /** A revision does not clear a lesson's record, or one that always misleads could be reworded for ever. */
  prune(property: Property): void {
    for (const lesson of this.active(property)) {
      if (lesson.misled >= lesson.helped + 2) this.retire(lesson, 'it misled more than it helped');
    }
    // Of equals the oldest goes: it has had the most chances to help.
    const weakestFirst = this.active(property).sort((a, b) => strengthOf(a) - strengthOf(b));
    for (const lesson of weakestFirst.slice(0, -MOST_LESSONS)) this.retire(lesson, 'the bank was full');
    const retired = this.lessons.filter((lesson) => !isActive(lesson));
    for (const lesson of retired.slice(0, -MOST_RETIRED)) this.lessons.splice(this.lessons.indexOf(lesson), 1);
  }

  private retire(lesson: Lesson, reason: string): void {
    lesson.retired = reason;
    this.lessons.push(...this.lessons.splice(this.lessons.indexOf(lesson), 1));
    this.events.push({ action: 'retired', id: lesson.id });
  }
}
