import { isCode, roleOf } from '../../analysis/file-roles.ts';
import type { Source } from '../../analysis/source.ts';

const BULLET = /^\s*[-*+] +/;
const FENCE = /^\s*(?:```+|~~~+)(\w*)/;
/** In reStructuredText, what is indented below such a line is an example. */
const OPENS_EXAMPLE = /^\s*\.\. (?:code|code-block|sourcecode|doctest)::|^(?!\s*\.\. ).*::\s*$/;

interface Paragraph {
  lines: string[];
  /** How many of its lines the change wrote. */
  added: number;
  /** Of an example: the language that it is marked with, if any. */
  language?: string;
}

const indentOf = (line: string): number => line.search(/\S/);

function paragraphsOf({ text, added }: Source): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  let open: Paragraph | undefined;
  let isInExample: ((line: string) => boolean) | undefined;
  const begin = (language?: string): void => {
    open = { lines: [], added: 0, language };
    paragraphs.push(open);
  };
  const keep = (line: string, index: number): void => {
    open?.lines.push(line);
    if (open) open.added += Number(added.has(index + 1) || line === '');
  };
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    if (isInExample?.(line)) {
      keep(line.trimEnd(), index);
      continue;
    }
    const fence = FENCE.exec(line);
    const wasInExample = isInExample !== undefined;
    isInExample = undefined;
    const isText = !fence && /\p{L}/u.test(line) && !line.startsWith('#');
    if (wasInExample || !isText || BULLET.test(line)) open = undefined;
    if (isText && !open) begin();
    if (isText) keep(line.replace(BULLET, '').trim(), index);
    if (fence ? wasInExample : !OPENS_EXAMPLE.test(line)) continue;
    begin(fence?.[1] ?? '');
    isInExample = fence ? (next) => !FENCE.test(next) : (next) => next.trim() === '' || indentOf(next) > indentOf(line);
  }
  return paragraphs;
}

function isProse(text: string): boolean {
  const plain = text.replace(/`+[^`]*`+|\(http\S*/g, 'code');
  return text.split(' ').length >= 5 && !/^(#|\.\. |<|\||@|\[.*\]\(#)|\w\(|[={]/.test(plain);
}

function rendered({ lines, language }: Paragraph): string | [] {
  if (language === undefined) return isProse(lines.join(' ')) ? lines.join(' ') : [];
  const indents = lines.map(indentOf).filter((indent) => indent >= 0);
  const code = lines.map((line) => line.slice(Math.min(...indents))).join('\n');
  return indents.length > 0 ? `\`\`\`${language}\n${code.replace(/^\n+/, '').trimEnd()}\n\`\`\`` : [];
}

/** The paragraphs of prose and the examples that are mostly new, changelogs first. */
export function documentationOf(docs: readonly Source[]): string {
  const isLog = ({ file }: Source): number => Number(roleOf(file) === 'changelog');
  const isNew = ({ lines, added }: Paragraph): boolean =>
    added * 2 >= lines.length && added > lines.filter((line) => line === '').length;
  return docs
    .filter(
      ({ file }) =>
        !isCode(file) && !/authors|contribut|credits|thanks|licen[cs]e|\.(svg|css|html|json|ya?ml)$/i.test(file),
    )
    .sort((a, b) => isLog(b) - isLog(a))
    .flatMap(paragraphsOf)
    .filter(isNew)
    .flatMap(rendered)
    .join('\n\n');
}
