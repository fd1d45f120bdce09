import type { Ecosystem } from './shared/ecosystem.ts';
import type { Visitors } from './shared/nodes.ts';

/** All that is known of one language. A part that is left out is unknown, and callers say so. */
export interface Language {
  name: string;
  /** Without the dot. */
  extensions: readonly string[];
  syntax?: Visitors;
  ecosystem?: Ecosystem;
}
