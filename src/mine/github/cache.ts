import type { z } from 'zod';

/** What is damaged in the cache, or of another format, is as good as absent. */
export function parseCached<T>(text: string | undefined, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}
