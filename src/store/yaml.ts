import { type Document, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { InputError, messageOf } from '../instance/errors.ts';
import { describeIssue, readText } from './input.ts';

const MAX_YAML_BYTES = 4 * 1024 * 1024;

/** Reads YAML (or JSON) against a schema. A message names the file, the line and the cause. */
export async function readYaml<T>(file: string, schema: z.ZodType<T>): Promise<T> {
  return parseYaml(await readText(file, MAX_YAML_BYTES), file, schema);
}

export function parseYaml<T>(text: string, file: string, schema: z.ZodType<T>): T {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  const [syntaxError] = document.errors;
  if (syntaxError) throw new InputError(`${at(syntaxError.pos[0])}: this is not valid YAML (${syntaxError.message})`);

  let result = schema.safeParse(toData(document, file));
  if (!result.success && retype(document, result.error.issues)) {
    result = schema.safeParse(toData(document, file));
  }
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) => `${at(offsetOf(document, issue))}: ${describeIssue(issue)}`);
  throw new InputError(faults.slice(0, 5).join('\n'));
}

function toData(document: Document, file: string): unknown {
  try {
    return document.toJS() ?? {};
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}`);
  }
}

/** YAML reads an unquoted `1234e56` or `3.10` as a number. Where text is wanted, take what was typed; and the reverse. */
function retype(document: Document, issues: readonly z.core.$ZodIssue[], prefix: PropertyKey[] = []): boolean {
  let restored = false;
  for (const issue of issues) {
    const path = [...prefix, ...issue.path];
    if (issue.code === 'invalid_union') restored = retype(document, issue.errors.flat(), path) || restored;
    const node = document.getIn(path, true);
    if (!isScalar(node) || node.value === null || node.source === undefined) continue;
    const wanted = typeWanted(issue);
    if (wanted === 'string' || (wanted === 'number' && /^\d+(\.\d+)?$/.test(node.source))) {
      node.value = wanted === 'string' ? node.source : Number(node.source);
      restored = true;
    }
  }
  return restored;
}

function typeWanted(issue: z.core.$ZodIssue): string | undefined {
  if (issue.code === 'invalid_type') return issue.expected;
  return issue.code === 'invalid_value' && typeof issue.values[0] === 'number' ? 'number' : undefined;
}

function offsetOf(document: Document, issue: z.core.$ZodIssue): number {
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  for (let length = path.length; length > 0; length--) {
    const node = document.getIn(path.slice(0, length), true);
    if (isNode(node) && node.range) return node.range[0];
  }
  return 0;
}
