import type { z } from 'zod';
import { readIfPresent } from '../../store/files.ts';

/** A cache file that is missing, damaged or of another format is as good as none. */
export async function readCached<T>(file: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const text = (await readIfPresent(file))?.toString();
  try {
    return text === undefined ? undefined : schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
