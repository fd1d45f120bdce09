import { cite, type Place } from '../codebase.ts';
import type { Role, Word } from './words.ts';

/** Something that one repository uses and another does not offer. The place is on the side that `text` starts with. */
export interface Mismatch extends Place {
  kind: 'name' | 'signature' | 'field' | 'value' | 'route' | 'status' | 'diagnostic' | 'stack';
  other: string;
  /** What the two sides say. A failure that mentions one of these bears the mismatch out. */
  names: string[];
  text: string;
}

const ROLES: Record<Role, [kind: Mismatch['kind'], verb: string]> = {
  call: ['name', 'calls'],
  define: ['name', 'offers'],
  read: ['field', 'reads'],
  write: ['field', 'writes'],
  text: ['value', 'says'],
  route: ['route', 'has the route'],
  method: ['route', 'uses the method'],
  expects: ['status', 'expects the status'],
  code: ['status', 'has the code'],
  replies: ['status', 'replies with the status'],
};

const phrase = (word: Word): string => `${word.repo} ${ROLES[word.role][1]} ${word.word} (${cite(word)})`;

/** `theirs` is what the sibling says instead, or its name if it says nothing. */
export function mismatchOf(ours: Word, theirs: Word | string): Mismatch {
  const common = { kind: ROLES[ours.role][0], repo: ours.repo, file: ours.file, line: ours.line };
  return typeof theirs === 'string'
    ? { ...common, other: theirs, names: [ours.word], text: `${phrase(ours)}; ${theirs} does not offer it` }
    : { ...common, other: theirs.repo, names: [ours.word, theirs.word], text: `${phrase(ours)}; ${phrase(theirs)}` };
}

/** The same fault in another version of the code has the same key. */
export const keyOf = ({ kind, repo, other, names }: Mismatch): string => [kind, repo, other, ...names].join(' ');
