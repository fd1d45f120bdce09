export type Need = 'runtime' | 'development' | undefined;

/**
 * Puts each item after those that it needs, and otherwise keeps their order.
 * Libraries often test with their dependants, so a cycle is broken at a development dependency first.
 */
export function upstreamFirst<T>(items: readonly T[], need: (dependant: T, dependency: T) => Need): T[] {
  const waiting = [...items];
  const ordered: T[] = [];
  const firstFreeOf = (blocks: (need: Need) => boolean): number =>
    waiting.findIndex((item) => !waiting.some((other) => other !== item && blocks(need(item, other))));
  while (waiting.length > 0) {
    const free = firstFreeOf((kind) => kind !== undefined);
    const next = free >= 0 ? free : firstFreeOf((kind) => kind === 'runtime');
    ordered.push(...waiting.splice(Math.max(next, 0), 1));
  }
  return ordered;
}
