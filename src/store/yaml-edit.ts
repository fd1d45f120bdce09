import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isScalar, type Pair, parseDocument, stringify, type YAMLMap } from 'yaml';
import { InputError } from '../instance/errors.ts';

type Data = Record<string, unknown>;

const read = (text: string): ReturnType<typeof parseDocument> => parseDocument(text, { merge: true });

/** Sets one key of a top-level map by splicing the text, since printing a document anew changes its layout. */
export function withEntry(text: string, [section, key]: [string, string], value: unknown, file: string): string {
  const document = read(text);
  const data: Data = document.toJS();
  const wanted = { ...data, [section]: { ...(data[section] as Data | undefined), [key]: value } };
  const inner = document.get(section, true);
  const edited = isMap(inner)
    ? spliced(text, inner, key, value)
    : isMap(document.contents) && spliced(text, document.contents, section, wanted[section]);
  const result = edited && read(edited);
  if (edited && result && result.errors.length === 0 && isDeepStrictEqual(result.toJS(), wanted)) return edited;
  throw new InputError(
    `${file}: ${section}.${key} cannot be set without changing more. Write ${section} as a plain map.`,
  );
}

function spliced(text: string, map: YAMLMap, key: string, value: unknown): string {
  const rangeOf = (node: unknown): readonly number[] => (isNode(node) && node.range) || [];
  const endOf = (pair: Pair | undefined): number | undefined => rangeOf(pair?.value ?? pair?.key)[1];
  const pair = map.items.find((each) => isScalar(each.key) && each.key.value === key);
  const [start = 0] = rangeOf(pair?.key ?? map.items[0]?.key ?? map);
  const end = endOf(pair ?? map.items.at(-1)) ?? start + 1;
  const [before, after] = [text.slice(0, pair ? start : end), text.slice(end)];
  if (map.flow) {
    const comma = pair || map.items.length === 0 ? '' : ', ';
    return `${before}${comma}${JSON.stringify(key)}: ${JSON.stringify(value)}${after}`;
  }
  const indent = ' '.repeat(start - text.lastIndexOf('\n', start) - 1);
  const entry = stringify({ [key]: value }, { lineWidth: 0, blockQuote: false })
    .trimEnd()
    .replaceAll('\n', `\n${indent}`);
  const endsLine = text[end - 1] === '\n';
  if (pair) return `${before}${entry}${endsLine ? '\n' : ''}${after}`;
  if (endsLine) return `${before}${indent}${entry}\n${after}`;
  // After any comment on the last entry's line.
  return before + after.replace(/^.*/, (rest) => `${rest}\n${indent}${entry}`);
}
