import path from 'node:path/posix';
import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';

type Data = Record<string, unknown>;

interface Format {
  parse(text: string): Data;
  stringify(data: Data): string;
  /** The keys, each as a path, that configure a test runner. */
  settings: string[][];
}

const DEEPEST_DATA = 200;

const toml = {
  parse: (text: string): Data => parseToml(text, { integersAsBigInt: 'asNeeded' }),
  stringify: stringifyToml,
};

/** Files that an agent must be free to edit, and that can also make a test runner load a hook. */
const FORMATS = new Map<string, Format>(
  Object.entries({
    'package.json': {
      parse: JSON.parse,
      stringify: (data) => `${JSON.stringify(data, null, 2)}\n`,
      settings: [
        ['jest'],
        ['mocha'],
        ['tap'],
        ['ava'],
        ['scripts', 'pretest'],
        ['scripts', 'test'],
        ['scripts', 'posttest'],
      ],
    },
    'pyproject.toml': {
      ...toml,
      settings: [
        ['tool', 'pytest'],
        ['project', 'entry-points', 'pytest11'],
        ['tool', 'poetry', 'plugins', 'pytest11'],
      ],
    },
    'Cargo.toml': { ...toml, settings: [['lib', 'harness'], ['test']] },
    'setup.cfg': {
      parse: (text) =>
        Object.fromEntries(
          text.split(/^(?=\[)/m).map((section) => [/^\[(.*?)\]/.exec(section)?.[1] ?? '', section.trimEnd()]),
        ),
      stringify: (data) => `${Object.values(data).join('\n\n')}\n`,
      settings: [['tool:pytest'], ['pytest']],
    },
  } satisfies Record<string, Format>),
);

export function holdsRunnerSettings(file: string): boolean {
  return FORMATS.has(path.basename(file));
}

/**
 * Puts back the runner settings that a submission changed and the reference does not, and names them.
 * A version is empty where the file does not exist. Undefined if there is nothing to put back.
 */
export function restoreRunnerSettings(
  file: string,
  versions: { base: string; reference: string; submitted: string },
): { text: string; settings: string[]; isAll: boolean } | undefined {
  const format = FORMATS.get(path.basename(file));
  const [base, reference, submitted] = [versions.base, versions.reference, versions.submitted].map((text) => {
    try {
      return text ? format?.parse(text.replace(/^\uFEFF/, '')) : {};
    } catch {
      // No runner can read it either.
      return undefined;
    }
  });
  if (!format || !isData(base) || !isData(submitted)) return undefined;
  // Its settings could not be compared or written again, so none of the edit is taken.
  if (isTooDeep(submitted)) return { text: versions.base, settings: ['*'], isAll: true };
  const agree = (a: unknown, b: unknown, keys: string[]): boolean =>
    isDeepStrictEqual(valueAt(a, keys), valueAt(b, keys));
  const edited = format.settings.filter((keys) => !agree(base, submitted, keys) && agree(base, reference, keys));
  if (edited.length === 0) return undefined;
  for (const keys of edited) putBack(submitted, base, keys);
  const text = format.stringify(submitted);
  return { text, settings: edited.map((keys) => keys.join('.')), isAll: text === format.stringify(base) };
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
