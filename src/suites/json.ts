import type { z } from 'zod';

function decode<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

/** Undefined for any other output that shares the stream, and for a last line that was cut. */
export function jsonLine<T>(line: string, schema: z.ZodType<T>): T | undefined {
  return line.startsWith('{') ? decode(line, schema) : undefined;
}

/**
 * The reports in a text that may also hold logs, as redirected output does. `opening` matches the brace and first key
 * of one. `cutShort` says that one was begun and not finished.
 */
export function jsonDocuments<T>(
  text: string,
  opening: RegExp,
  schema: z.ZodType<T>,
): { documents: T[]; cutShort: boolean } {
  const whole = decode(text, schema);
  if (whole !== undefined) return { documents: [whole], cutShort: false };
  const documents: T[] = [];
  const starts = [...text.matchAll(new RegExp(opening, 'g'))].map((match) => match.index);
  let cutShort = false;
  for (const [index, start] of starts.entries()) {
    const object = leadingObject(text.slice(start, starts[index + 1]));
    const document = object === undefined ? undefined : decode(object, schema);
    if (document !== undefined) documents.push(document);
    cutShort ||= object === undefined;
  }
  return { documents, cutShort };
}

function leadingObject(text: string): string | undefined {
  let depth = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '\\') at++;
    else if (character === '"') quoted = !quoted;
    else if (!quoted && character === '{') depth++;
    else if (!quoted && character === '}' && --depth === 0) return text.slice(0, at + 1);
  }
  return undefined;
}
