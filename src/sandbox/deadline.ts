export const EXPIRED: unique symbol = Symbol('expired');

/** The promise's value, or EXPIRED when the time is up or `stop` is aborted first. */
export async function within<T>(seconds: number, promise: Promise<T>, stop?: AbortSignal): Promise<T | typeof EXPIRED> {
  let expire = (): void => {};
  const expiry = new Promise<typeof EXPIRED>((resolve) => {
    expire = () => resolve(EXPIRED);
  });
  const timer = setTimeout(expire, seconds * 1000);
  if (stop?.aborted) expire();
  stop?.addEventListener('abort', expire);
  try {
    return await Promise.race([promise, expiry]);
  } finally {
    clearTimeout(timer);
    stop?.removeEventListener('abort', expire);
  }
}

export function secondsSince(start: number): number {
  return Math.round(performance.now() - start) / 1000;
}
