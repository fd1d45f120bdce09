/** Material for a prompt. It cannot close the tag that holds it. */
export function tagged(tag: string, text: string, attributes: Record<string, string> = {}): string {
  const opening = [tag, ...Object.entries(attributes).map(([name, value]) => `${name}=${JSON.stringify(value)}`)];
  return `<${opening.join(' ')}>\n${text.replaceAll(`</${tag}`, `<\\/${tag}`).trimEnd()}\n</${tag}>`;
}
