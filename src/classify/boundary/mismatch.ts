import type { Place } from '../codebase.ts';

/** Something that one repository uses and another does not offer. The place is on the side that `text` starts with. */
export interface Mismatch extends Place {
  kind: 'name' | 'signature' | 'field' | 'value' | 'route' | 'status' | 'diagnostic' | 'stack';
  other: string;
  /** What the two sides say. A failure that mentions one of these bears the mismatch out. */
  names: string[];
  text: string;
}
