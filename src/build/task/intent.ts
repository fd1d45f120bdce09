import { isRelease } from '../../mine/screen.ts';
import { documentationOf } from './documentation.ts';
import type { Material } from './material.ts';
import { type Secrets, scrub } from './scrub.ts';

const MAX_PASSAGE = 3000;
const MAX_DOCS = 3000;
const MAX_COMMENTS = 3;
const MAX_MESSAGES = 15;

const PREFIX =
  /^(#+ )?[^\p{L}\p{N}`'"@#<[(_.-]*(:\w+: *)?((feat|fix|chore|refactor|perf|build|update|new|breaking|upgrade)(\([^)]*\))?!?: *|\[(feat|fix|chore)\] *)?/iu;
const HOUSEKEEPING = new RegExp(
  [
    String.raw`^(tests?|docs?|style|ci|fixup|squash)(\([^)]*\))?[:!]`,
    String.raw`^(test|document|basic tests|apply suggestions?|address\w* .*(review|comment|feedback)|\[pre-commit\.ci\])\b`,
    String.raw`^(wip|nits?|oops|typos?|lint\w*|format\w*|clean ?up|rebase|tests|docs?|changelog|review)\b.{0,15}$`,
    String.raw`^(add|fix|update|improve|more)\w* (\w+ ){0,2}(tests?|doc(s|strings?|umentation)?|lint\w*|typos?|changelog|readme|coverage|ci)\b`,
    String.raw`^update \S+\.\w+$`,
    String.raw`^(bump|upgrade|update)\w* (\S+ (from \S+ )?(to )?v?\d\S*|.*\bversion\b.{0,12})$`,
  ].join('|'),
  'i',
);

/** What one repository's part is for, in its authors' words. */
export interface Intent {
  title: string;
  issues: string[];
  passages: string[];
  /** What the change added to the changelog and the manual. */
  documentation: string;
}

/** `names` are those of the interface: a comment that speaks of one is worth keeping. */
export function intentOf(
  { messages, discussions, docs }: Material,
  secrets: Secrets,
  names: readonly string[],
): Intent {
  const clean = (text: string): string => shortened(scrub(text, secrets), MAX_PASSAGE);
  const telling = (comments: string[]): string[] =>
    comments
      .map(clean)
      .filter((text) => text.length > 60 && names.some((name) => text.includes(name)))
      .slice(0, MAX_COMMENTS);
  const written = messages.filter(({ text }) => !isRelease(firstLine(text)));
  const merges = written.filter(({ isMerge, text }) => isMerge && /^Merge pull request/.test(text));
  // A commit to nothing but tests, docs or tooling asks nothing of the agent, unless the whole change is such.
  const hasSource = written.some(({ changesSource }) => changesSource);
  const own = written.filter(({ isMerge, changesSource }) => !isMerge && (changesSource || !hasSource));
  const commits = [...merges, ...own].map(({ text }) => withoutHousekeeping(clean(text)));
  const pulls = discussions.flatMap(({ pull }) => [clean(`${pull.title}\n\n${pull.body}`), ...telling(pull.comments)]);
  const passages = [...pulls, ...commits.filter(Boolean).slice(0, MAX_MESSAGES)]
    .map((text) => text.replace(PREFIX, ''))
    .filter(Boolean);
  return {
    title: firstLine(passages[0] ?? clean(messages.at(-1)?.text ?? '')).replace(/[. ]+$/, ''),
    issues: discussions
      .flatMap(({ issues }) => issues)
      .flatMap((issue) => [clean(`${issue.title}\n\n${issue.body}`), ...telling(issue.comments)]),
    passages,
    documentation: shortened(scrub(documentationOf(docs), secrets), MAX_DOCS),
  };
}

function firstLine(text: string): string {
  return text.split('\n', 1)[0] ?? '';
}

/** A squashed message lists every commit, down to "fix lint". */
function withoutHousekeeping(message: string): string {
  return message
    .split(/\n\n+/)
    .map((paragraph) => (paragraph.includes('\n') ? paragraph : paragraph.replace(/^\* /, '').replace(PREFIX, '')))
    .filter((paragraph) => /\n|\b(must|should)\b/.test(paragraph) || !HOUSEKEEPING.test(paragraph))
    .join('\n\n');
}

/** Whole paragraphs, and never half a code block. */
export function shortened(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const cut = text.slice(0, limit);
  const whole = cut.slice(0, Math.max(cut.lastIndexOf('\n\n'), 0) || cut.lastIndexOf(' '));
  return (whole.split('```').length % 2 === 0 ? whole.slice(0, whole.lastIndexOf('```')) : whole).trim();
}
