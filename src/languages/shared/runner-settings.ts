import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import type { SharedFile } from './protection.ts';

type Data = Record<string, unknown>;

interface Format {
  parse(text: string): Data;
  stringify(data: Data): string;
}

const DEEPEST_DATA = 200;

export const JSON_FORMAT: Format = { parse: JSON.parse, stringify: (data) => `${JSON.stringify(data, null, 2)}\n` };

export const TOML_FORMAT: Format = {
  parse: (text) => parseToml(text, { integersAsBigInt: 'asNeeded' }),
  stringify: stringifyToml,
};

/**
 * A file of data in which `settings`, each a path of keys, configure a test runner. So do the entries of its `scripts`
 * that a suite runs its tests through.
 */
export function settingsIn(path: RegExp, format: Format, settings: readonly string[][]): SharedFile {
  const restore: SharedFile['restore'] = (versions, usage) => {
    const [base, reference, submitted] = [versions.base, versions.reference, versions.submitted].map((text) => {
      try {
        return text ? format.parse(text.replace(/^\uFEFF/, '')) : {};
      } catch {
        // No runner can read it either.
        return undefined;
      }
    });
    if (!isData(base) || !isData(submitted)) return undefined;
    // Its settings could not be compared or written again, so none of the edit is taken.
    if (isTooDeep(submitted)) return { text: versions.base, parts: ['*'] };
    const isEdited = (keys: readonly string[]): boolean => {
      const [before, after] = [valueAt(base, keys), valueAt(submitted, keys)];
      if (isDeepStrictEqual(before, after) || !isDeepStrictEqual(before, valueAt(reference, keys))) return false;
      return !(typeof before === 'string' && typeof after === 'string' && usage.buildsDiffer(before, after));
    };
    const edited = [...settings, ...usage.scripts.map((name) => ['scripts', name])].filter(isEdited);
    if (edited.length === 0) return undefined;
    for (const keys of edited) putBack(submitted, base, keys);
    const text = format.stringify(submitted);
    const parts = [...new Set(edited.map((keys) => keys.join('.')))];
    return { text: text === format.stringify(base) ? versions.base : text, parts };
  };
  return { path, restore };
}

function isData(value: unknown): value is Data {
  return typeof value === 'object' && value !== null;
}

function isTooDeep(data: Data): boolean {
  let level = [data];
  for (let left = DEEPEST_DATA; left > 0 && level.length > 0; left--)
    level = level.flatMap((each) => Object.values(each).filter(isData));
  return level.length > 0;
}

function valueAt(data: unknown, keys: readonly string[]): unknown {
  return keys.reduce((value, key) => (isData(value) ? value[key] : undefined), data);
}

function putBack(target: Data, base: unknown, [key = '', ...rest]: readonly string[]): void {
  const original = valueAt(base, [key]);
  let value = original;
  if (rest.length > 0) {
    const inner = isData(target[key]) ? target[key] : {};
    putBack(inner, original, rest);
    value = Object.keys(inner).length > 0 || original !== undefined ? inner : undefined;
  }
  if (value === undefined) delete target[key];
  else target[key] = value;
}
