import { escaped } from '../common/text.ts';

/**
 * The one way to put outside text into a prompt. Neither the text nor an attribute can close the tag, however it is
 * spelt. A tag that holds other tags needs a name of its own.
 */
export function tagged(tag: string, text: string, attributes: Record<string, string> = {}): string {
  const quoted = (value: string): string => JSON.stringify(value).replaceAll('<', '\\u003c').replaceAll('>', '\\u003e');
  const opening = [tag, ...Object.entries(attributes).map(([name, value]) => `${name}=${quoted(value)}`)];
  const closing = new RegExp(String.raw`<(?=\s*/\s*${escaped(tag)})`, 'gi');
  return `<${opening.join(' ')}>\n${text.replace(closing, '<\\').trimEnd()}\n</${tag}>`;
}
