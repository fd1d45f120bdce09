import type { Section } from './sections.ts';

/** Names come from prediction files, so none may become a link, a tag or a new cell. */
function literal(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_|~$]|\](?=[(:[])/g, '\\$&')
    .replace(/&/g, '&amp;')
    .replace(/</g, '&lt;');
}

function line(cells: readonly string[]): string {
  return `| ${cells.join(' | ')} |`;
}

function markdownOf({ title, head, labels, rows, notes }: Section): string {
  const rule = head.map((_, index) => (index < labels ? '---' : '---:'));
  const table = [head.map(literal), rule, ...rows.map((row) => row.map(literal))].map(line).join('\n');
  return [`## ${literal(title)}`, table, ...notes.map(literal)].join('\n\n');
}

export function toMarkdown(sections: readonly Section[], notes: readonly string[]): string {
  return [...sections.map(markdownOf), ...notes.map((note) => `> ${literal(note)}`)].join('\n\n');
}
