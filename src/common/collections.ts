export function append<K, V>(index: Map<K, V[]>, key: K, value: V): void {
  const values = index.get(key);
  if (values) values.push(value);
  else index.set(key, [value]);
}

/** As `Map.groupBy`, which Node 20 lacks. Keys keep the order in which they first appear. */
export function groupBy<K, V>(values: Iterable<V>, keyOf: (value: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const value of values) append(groups, keyOf(value), value);
  return groups;
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

/** The first of the values with the highest measure. */
export function maxBy<V>(values: Iterable<V>, measure: (value: V) => number): V | undefined {
  let best: V | undefined;
  for (const value of values) if (best === undefined || measure(value) > measure(best)) best = value;
  return best;
}

/** The index of the first value that has reached the bound, in values sorted so that those come last. */
export function firstIndex<V>(sorted: readonly V[], hasReached: (value: V) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (hasReached(sorted[middle] as V)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The first item of each key. */
export function distinct<T>(items: readonly T[], key: (item: T) => string): T[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(key(item)) && seen.add(key(item)));
}
