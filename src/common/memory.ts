const memories = new WeakMap<object, Map<string, unknown>>();

/** Computes something about `subject` once. */
export function remember<T>(subject: object, key: string, compute: () => T): T {
  const memory = memories.get(subject) ?? new Map<string, unknown>();
  memories.set(subject, memory);
  if (!memory.has(key)) memory.set(key, compute());
  return memory.get(key) as T;
}

/** Shares one run of `make` among all who ask for the key. A failure is forgotten, so that it can be tried again. */
export function once<K, T>(started: Map<K, Promise<T>>, key: K, make: () => Promise<T>): Promise<T> {
  let promise = started.get(key);
  if (!promise) {
    promise = make();
    started.set(key, promise);
    promise.catch(() => started.delete(key));
  }
  return promise;
}
