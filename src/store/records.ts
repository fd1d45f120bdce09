import type { z } from 'zod';
import { InputError } from '../instance/errors.ts';
import { parseJson, readText, validate } from './input.ts';

export interface Located<T> {
  value: T;
  /** The file with the record's line, position or key, for messages. */
  where: string;
}

/** Reads JSON Lines, an array, one record, or an object whose keys stand in for the field `idField`. */
export async function readRecords<T>(file: string, schema: z.ZodType<T>, idField: string): Promise<Located<T>[]> {
  const records = splitRecords(await readText(file), file, idField);
  if (records.length === 0) throw new InputError(`${file}: it holds no records`);
  return records.map(({ value, where }) => ({ value: validate(schema, value, where), where }));
}

function splitRecords(text: string, file: string, idField: string): Located<unknown>[] {
  const lines = text
    .split('\n')
    .map((line, index) => ({ line: line.trim(), where: `${file}:${index + 1}` }))
    .filter(({ line }) => line !== '');
  const [first, second] = lines;
  if (!first) return [];
  const isJsonLines = second && [first, second].some(({ line }) => /^\{.*\}$/s.test(line)) && first.line[0] !== '[';
  if (isJsonLines) return lines.map(({ line, where }) => ({ value: parseJson(line, where), where }));

  const whole = parseJson(text, second ? file : first.where);
  if (Array.isArray(whole)) return whole.map((value, index) => ({ value, where: `${file}, record ${index + 1}` }));
  if (!isObject(whole) || idField in whole || !Object.values(whole).every(isObject)) {
    return [{ value: whole, where: first.where }];
  }
  return Object.entries(whole).map(([key, value]) => ({
    value: { [idField]: key, ...(value as object) },
    where: `${file}, key "${key}"`,
  }));
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
