import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import iconv from 'iconv-lite';
import type { z } from 'zod';
import { codeOf, InputError, messageOf } from '../instance/errors.ts';
import { exists } from './files.ts';

const MAX_INPUT_BYTES = 500 * 1024 * 1024;

const READ_FAULTS: Record<string, string> = {
  ENOENT: 'no such file',
  ENOTDIR: 'no such file',
  EISDIR: 'this is a folder, not a file',
  EACCES: 'permission denied',
};

export async function readInput(file: string, maxBytes: number = MAX_INPUT_BYTES): Promise<Buffer> {
  try {
    const { size } = await stat(file);
    if (size > maxBytes) throw new Error(`it has ${size} bytes, and the limit is ${maxBytes}`);
    return await readFile(file);
  } catch (error) {
    throw new InputError(`${file}: ${READ_FAULTS[codeOf(error) ?? ''] ?? messageOf(error)}`);
  }
}

/** UTF-16 begins with a byte-order mark, or with the zero half of a character. UTF-8 text has neither byte. */
export function isUtf16(bytes: Buffer): boolean {
  return bytes.subarray(0, 2).some((byte) => byte === 0xff || byte === 0);
}

/** The library settles the byte order, and drops any mark. */
export function decode(bytes: Buffer): string {
  return iconv.decode(bytes, isUtf16(bytes) ? 'utf-16' : 'utf-8');
}

/** A text file as people save it: UTF-8 or UTF-16, with or without a byte-order mark, with any line ending. */
export async function readText(file: string, maxBytes?: number): Promise<string> {
  const bytes = await readInput(file, maxBytes);
  const text = decode(bytes).replace(/\r\n?/g, '\n');
  if (isUtf16(bytes) ? bytes.length % 2 === 0 && !/\p{Surrogate}/u.test(text) : isUtf8(bytes)) return text;
  const line = text.split(/[\uFFFD\p{Surrogate}]/u, 1)[0]?.split('\n').length;
  const encoding = isUtf16(bytes) ? 'UTF-16' : 'UTF-8';
  throw new InputError(`${file}:${line}: this is not valid ${encoding}. Save the file as UTF-8.`);
}

export function describeIssue(issue: z.core.$ZodIssue): string {
  const where = issue.path.map(String).join('.');
  let what = issue.message.replace(/^Invalid input: expected \w+, received undefined$/, 'is missing');
  if (issue.code === 'unrecognized_keys') what = `unknown key ${issue.keys.map((key) => `"${key}"`).join(', ')}`;
  if (issue.code === 'invalid_key') what = issue.issues[0]?.message ?? what;
  return where ? `${where}: ${what}` : what;
}

/** `where` names the file, and the line if there is one. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, where: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new InputError(`${where}: ${result.error.issues.slice(0, 5).map(describeIssue).join('; ')}`);
}

export function parseJson(text: string, where: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const line = text.trim().includes('\n') ? `:${lineOfFault(text, messageOf(error))}` : '';
    throw new InputError(`${where}${line}: this is not valid JSON (${messageOf(error).replace(/\s+/g, ' ')})`);
  }
}

/** The engine gives a position, or quotes ten characters on each side of the fault, or the text ended too soon. */
function lineOfFault(text: string, message: string): number {
  const position = /at position (\d+)/.exec(message)?.[1];
  const [, token = '', cut, quoted] = /^Unexpected token '(.)', (\.{3})?"(.*)"/s.exec(message) ?? [];
  const inQuote = quoted && text.indexOf(quoted) + (cut ? 10 : quoted.indexOf(token));
  return text.slice(0, Number(position ?? inQuote ?? text.trimEnd().length)).split('\n').length;
}

async function readJson<T>(file: string, schema: z.ZodType<T>): Promise<T> {
  return validate(schema, parseJson(await readText(file), file), file);
}

export async function readJsonIfPresent<T>(file: string, schema: z.ZodType<T>): Promise<T | undefined> {
  return (await exists(file)) ? readJson(file, schema) : undefined;
}
