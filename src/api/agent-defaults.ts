/* Apart from the rest, since help shows them and must load quickly. */

export const DEFAULT_MAX_STEPS = 500;
export const DEFAULT_RETRIES = 2;

/** Some servers ignore a level that they do not know, so a slip must be caught before it is sent. */
export const EFFORTS: readonly string[] = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];
/** How often an author's draft may be sent back. */
export const DEFAULT_ROUNDS = 3;
