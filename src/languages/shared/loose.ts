import path from 'node:path';
import { parse } from 'smol-toml';

// History holds manifests of every shape, so these give an empty value where a schema would throw.

export type Table = Record<string, unknown>;

/** The table at these keys. */
export function tableAt(value: unknown, ...keys: string[]): Table {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return {};
  const [key, ...rest] = keys;
  return key === undefined ? (value as Table) : tableAt((value as Table)[key], ...rest);
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function textsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}

export function looseJson(text: string): Table {
  return parseOrEmpty(JSON.parse, text);
}

export function looseToml(text: string): Table {
  return parseOrEmpty(parse, text);
}

export function parseOrEmpty(read: (text: string) => unknown, text: string): Table {
  try {
    return tableAt(read(text.replace(/^\uFEFF/, '')));
  } catch {
    return {};
  }
}

/** As `Package.dir` has it. */
export function dirOf(file: string): string {
  return path.posix.dirname(file).replace(/^\.$/, '');
}

/** The part of a `Dependency` for a revision, which may also be a branch or a tag. */
export function pinOf(revision: unknown): { commit?: string } {
  return typeof revision === 'string' && /^[0-9a-f]{7,40}$/.test(revision) ? { commit: revision } : {};
}
