import { languageFor } from '../languages/index.ts';
import type { Outline } from '../languages/shared/facts.ts';
import { DASH_COMMENTS, type PlainSyntax, SLASH_COMMENTS } from '../languages/shared/syntax.ts';

const HASH_COMMENTS: PlainSyntax = { comments: /(?<=^|\s)#(?!!).*/gm };
/** Of files that belong to no language of the registry. */
const FORMATS: [files: RegExp, syntax: PlainSyntax][] = [
  [/\.(proto|s?css|jsonc|json5)$/, { ...SLASH_COMMENTS, isDeclarative: true }],
  [/\.lua$/, DASH_COMMENTS],
  [/\.(html?|vue)$/, { comments: /<!--[\s\S]*?-->/g }],
  [/\.(xml|svg)$/, { comments: /<!--[\s\S]*?-->/g, isDeclarative: true }],
  [/\.ini$/, { comments: /^\s*[;#].*/gm, isDeclarative: true }],
  [/\.(ya?ml|json|toml|graphql|env|properties)$/, { ...HASH_COMMENTS, isDeclarative: true }],
];

/** For a file that has no outline. */
export function plainSyntaxOf(file: string): PlainSyntax {
  return languageFor(file)?.plainSyntax ?? FORMATS.find(([files]) => files.test(file))?.[1] ?? HASH_COMMENTS;
}

const blank = (text: string): string => text.replace(/[^\n]/g, ' ');

/** The text with its comments and docstrings turned to spaces, so that offsets and lines stay. */
export function codeOnly(file: string, text: string, outline: Outline | undefined): string {
  if (!outline) return text.replace(plainSyntaxOf(file).comments, blank);
  let [code, done] = ['', 0];
  for (const { start, end } of outline.comments) {
    if (start < done) continue;
    code += text.slice(done, start) + blank(text.slice(start, end));
    done = end;
  }
  return code + text.slice(done);
}
