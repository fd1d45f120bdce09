let seed = 1;

/** Seeded, so that a measurement can be repeated. */
export function random(below = 1): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return (seed / 2_147_483_647) * below;
}

export function times<T>(length: number, make: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => make(index));
}
