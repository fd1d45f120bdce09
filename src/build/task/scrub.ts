import { copyFinder, type SecretLine } from '../../analysis/leaks.ts';
import { pointersIn } from '../../analysis/pointers.ts';
import { isBoilerplate } from './boilerplate.ts';
import { type Evidence, isCitation, REQUIRES } from './citations.ts';

/** What must not reach the agent, and how to tell it from what must. */
export interface Secrets extends Evidence {
  /** Whether a line of text copies one that the reference adds. */
  isSolution(line: string): boolean;
  /** The checklists of the repositories' own templates for issues and pull requests. */
  templateItems: ReadonlySet<string>;
}

const MIN_TELLING_LINE = 20;
/** A longer one is a log or an image, and slow to search. */
const MAX_LINE = 4000;
const FENCE = /^[ \t]*(`{3,}|~{3,})([^\n]*)\n([\s\S]*?)(?:^[ \t]*\1[`~]*[ \t]*$|(?![\s\S]))/gm;
/** Code comes first in these, so that what only looks like markup inside it stays. */
const CODE_OR_COMMENT = new RegExp(`${FENCE.source}|\`[^\`\\n]+\`|(?<comment><!--[^]*?-->|^<!--[^]*)`, 'gm');
const CODE_OR_LINK =
  /`([^`<]*) <[^>]*>`_+|`[^`]+`|!\[[^\]]*\]\([^)]*\)|<img\b[^>]*\bsrc=["']?http[^>]*>|^\s*\[[^\]]+\]: <?(?:\w+:\/)?[./#].*|(?<!\w)\[([^\]]*)\]\([^)]*\)|<(\w+:\/\/[^\s>]*)>/g;
const DIFF_START = /^\s*(diff --git |@@ -\d|--- (a\/|\/dev\/null)|\+\+\+ b\/|index [0-9a-f]+\.\.)/m;
/** Stands where a link was, until the words that led up to it have gone too. */
const GONE = '\uE000';
const LEAD_IN =
  '(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|refs?|references?|see(?: also)?|related(?: to)?|relates to|depends[ -]on|requires|needs|blocked by|companion(?: PR)?(?: to| of)?|part of|follow[ -]?up(?: to)?|cherry picked|in|by|from|via|for|at|of|PR|issue|reported by|thanks(?: to)?|cc)';
const DEAD_LINK = new RegExp(String.raw`(?:\b${LEAD_IN}:? *){0,3}${GONE}(?:(?:,| and|, and)? *${GONE})*`, 'gi');
/** It means nothing once what it introduces has gone. */
const LABEL = new RegExp(
  String.raw`^\W*(?:${LEAD_IN}(?: (?:issue|PR|pull request)s?)?\W*:|(?:\w+ )?checklist|types? of changes?)\W*$`,
  'i',
);

export function solutionFinder(lines: readonly SecretLine[]): Secrets['isSolution'] {
  const copied = copyFinder(lines.filter(({ shape }) => shape.length >= MIN_TELLING_LINE));
  return (line) => copied(line) !== undefined;
}

/** Takes out diffs, the reference's code, links to the fix, personal details and the boilerplate of templates. */
export function scrub(text: string, secrets: Secrets): string {
  const plain = text
    .split(/\r\n?|\n/)
    .filter((line) => line.length <= MAX_LINE)
    .join('\n')
    .replace(/[^\P{Cc}\n\t]|\uE000/gu, '')
    .replace(CODE_OR_COMMENT, (found) => (found.startsWith('<!--') ? '' : found));
  const pieces: string[] = [];
  let from = 0;
  for (const { 0: whole, 2: language = '', 3: code = '', index } of plain.matchAll(FENCE)) {
    pieces.push(scrubProse(plain.slice(from, index), secrets));
    if (!givesAway(language, code, secrets)) pieces.push(scrubCode(whole, secrets));
    from = index + whole.length;
  }
  pieces.push(scrubProse(plain.slice(from), secrets));
  return pieces
    .join('')
    .replace(/[ \t]+$/gm, '')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

function givesAway(language: string, code: string, secrets: Secrets): boolean {
  const isDiff = /^\s*(diff|patch|suggestion)/i.test(language) || DIFF_START.test(code) || /^-.*\n\+/m.test(code);
  return isDiff || code.split('\n').some(secrets.isSolution);
}

function withoutCitations(line: string, secrets: Secrets, inCode: boolean): string {
  return pointersIn(line).reduceRight((text, pointer) => {
    const { kind, index } = pointer;
    if ((inCode && kind !== 'url') || !isCitation(pointer, line, secrets, inCode)) return text;
    return text.slice(0, index) + (inCode ? 'https://example.com/' : GONE) + text.slice(index + pointer.text.length);
  }, line);
}

function scrubCode(code: string, secrets: Secrets): string {
  return withoutPeople(
    code.replace(/.+/g, (line) => withoutCitations(line, secrets, true)),
    secrets,
  );
}

/** Text that was wrapped at a fixed width can break a link, or a remark that holds one, over two lines. */
function unwrapLinks(prose: string): string {
  return prose.replace(/\[[^[\]\n]*\n[^[\]\n]*\]\(|\([^()\n]*\n(?:\[?#\d|https?:)/g, (broken) =>
    broken.replace('\n', ' '),
  );
}

function scrubProse(prose: string, secrets: Secrets): string {
  let inDiff = false;
  const lines = unwrapLinks(prose)
    .split('\n')
    .map((line, at, all) => {
      inDiff = DIFF_START.test(line) || (inDiff && /^([ +\\@-]|$)/.test(line));
      if (inDiff || isBoilerplate(line, secrets.people, secrets.templateItems) || secrets.isSolution(line)) return GONE;
      // What a requirement announces with a colon is its value, even alone on a line.
      const above = all[at - 1] || all[at - 2] || '';
      const isAnnounced = above.endsWith(':') && REQUIRES.test(above) && /^\s*\w+:\/\/\S+$/.test(line);
      const clean = isAnnounced ? scrubCode(line, secrets) : scrubLine(line, secrets);
      return clean !== line && !/[\p{L}\p{N}]/u.test(clean.replace(/\[x\]/i, '')) ? GONE : clean;
    });
  const isDangling = (at: number): boolean => {
    const [below = ''] = lines
      .slice(at + 1, at + 50)
      .join('\n')
      .trimStart()
      .split('\n\n');
    return below.split('\n').every((line) => line === GONE || /^(#|$)/.test(line));
  };
  return lines.filter((line, at) => line !== GONE && !(LABEL.test(line) && isDangling(at))).join('\n');
}

function scrubLine(line: string, secrets: Secrets): string {
  const unlinked = line
    .replace(/:(?:issue|pr|pull|ghsa|gh|user):`[^`]*`/gi, GONE)
    .replace(CODE_OR_LINK, (found, ...texts: (string | undefined)[]) => {
      const text = texts[0] ?? texts[1] ?? texts[2];
      if (text !== undefined || !found.startsWith('`')) return text ?? '';
      return secrets.isSolution(found.slice(1, -1)) && /[=;{]|\breturn\b/.test(found) ? GONE : found;
    });
  const marked = withoutCitations(unlinked, secrets, false);
  if (!marked.includes(GONE)) return withoutPeople(marked, secrets);
  const tidy = marked
    .replace(/(`+|["'])\uE000\1/g, GONE)
    .replace(DEAD_LINK, GONE)
    .replace(/, *\uE000(?=\.?$)|\uE000/g, '')
    .replace(/ *(\([ ,;]*\)|\[[ ,;]*\])(?!\S*`)(?<=(?:^|[^-*] )[([][ ,;]*[)\]])/g, '')
    .replace(/(?<=\S) {2,}/g, ' ')
    .replace(/ +([.,;:)])(?=\s|$)/g, '$1')
    .replace(/([.,:])[.,]+(?=\s|$)/g, '$1')
    .replace(/^[.,:; ]+/, '');
  return withoutPeople(tidy, secrets);
}

const PERSONAL: [pattern: RegExp, standIn: string][] = [
  [/<?\b(?!git@)[\w.+-]{1,64}@(?!example\.)[a-z][\w-]*(?:\.[\w-]+)*\.[a-z]{2,}\b>?/gi, 'someone@example.com'],
  [/(?<=(?<![\w.])(?:\/home\/|\/Users\/)|\\Users\\)[^/\\\s`'"]+/g, 'user'],
  [/\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|sk-[\w-]{20,}|AKIA[A-Z0-9]{16})\b/g, 'REDACTED'],
];

function withoutPeople(text: string, { people, code }: Secrets): string {
  let clean = text;
  for (const [pattern, standIn] of PERSONAL) {
    clean = clean.replace(pattern, (found) =>
      code.includes(standIn === 'user' ? `/${found}` : found) ? found : standIn,
    );
  }
  for (const name of people) {
    const escaped = name.replace(/[^\p{L}\p{N} ]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
    clean = clean.replace(
      new RegExp(String.raw`(?<![\p{L}\p{N}_.\x60-])${escaped}(?![\p{L}\p{N}_(\x60-])`, 'gu'),
      'someone',
    );
  }
  return clean;
}
