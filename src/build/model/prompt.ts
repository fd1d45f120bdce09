export function section(title: string, text: string): string {
  return `<section title=${JSON.stringify(title)}>\n${text}\n</section>`;
}

/** The start and the end, which is where a log says what went wrong. */
export function excerpt(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length / 4)}\n[...]\n${text.slice((-3 * length) / 4)}`;
}
