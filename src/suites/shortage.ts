const OUT_OF_TIME =
  /\btimed out\b|\btimeout of \d|\btimeout!|timeout ?(?:error|exception|expired)|\bTimeout >|\d ?ms timeout\b|deadline exceeded|stopped after \d/i;
const OUT_OF_MEMORY =
  /\bout ?of ?memory|MemoryError|cannot allocate memory|\bENOMEM\b|allocation (?:of \d+ bytes )?failed|\bSIGKILL\b|signal: killed|\bKilled$/im;

/** Whether a runner's words say that time or memory ran out. A false alarm costs one more run, and nothing else. */
export function tellsOfShortage(text: string): boolean {
  return OUT_OF_TIME.test(text) || OUT_OF_MEMORY.test(text);
}
