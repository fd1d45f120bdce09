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
