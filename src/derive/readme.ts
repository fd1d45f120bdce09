import type { Snapshot } from '../languages/shared/ecosystem.ts';

const LONGEST_README = 30_000;
const ABOUT_THE_PROJECT =
  /^(install|licen[cs]e|contribut|sponsor|support|change|history|release|credit|author|acknowledg|thanks|donat|bench|test|develop|link|related|maintainer|security)/i;

/** A README less its badges and what concerns the project, such as where to get it. It is quoted, to keep its headings apart. */
export function readmeOf(head: Snapshot): string {
  const file = head.files.find((each) => /^readme(\.(md|markdown|rst|txt))?$/i.test(each)) ?? '';
  const [readme, isMarkdown] = [head.text(file) ?? '', /\.(md|markdown)$/i.test(file)];
  const lines = readme.replace(/\r\n?/g, '\n').slice(0, LONGEST_README).split('\n');
  let [skippedDepth, inCode] = [0, false];
  const kept = lines.filter((line, at) => {
    if (/^\s*(```|~~~)/.test(line) && isMarkdown) inCode = !inCode;
    const isUnderlined = /\w/.test(line) && /^([=~^-])\1{2,}\s*$/.test(lines[at + 1] ?? '');
    const [, marks, title] = (isMarkdown && /^(#+) *(.*)/.exec(line)) || (isUnderlined ? ['', '##', line] : []);
    if (!inCode && marks && title && (skippedDepth === 0 || marks.length <= skippedDepth)) {
      skippedDepth = marks.length > 1 && ABOUT_THE_PROJECT.test(title) ? marks.length : 0;
    }
    return (
      skippedDepth === 0 && (inCode || !/^\s*(\[?!\[|\[[^\]]+\]: *http|<img|\.\. .*image::|:(target|alt):)/.test(line))
    );
  });
  const text = kept
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
  return text === '' ? '' : text.replace(/^/gm, '> ').replace(/^> $/gm, '>');
}
