export function section(title: string, text: string): string {
  return `<section title=${JSON.stringify(title)}>\n${text}\n</section>`;
}
