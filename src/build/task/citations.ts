import type { Pointer } from '../../analysis/pointers.ts';
import { mentions } from '../../common/text.ts';

/** What is known of the change, by which to tell a citation from a value that looks like one. */
export interface Evidence {
  /** The names of its repositories, without their owners and in lower case. */
  repos: readonly string[];
  /** The first seven digits of each of their commits. */
  commits: ReadonlySet<string>;
  /** The names and logins of those who took part. */
  people: readonly string[];
  /** The changed source and tests. What they spell out may be a requirement. */
  code: string;
}

interface Setting extends Evidence {
  /** The rest of its line. */
  before: string;
  after: string;
  isQuoted: boolean;
  /** It is in quotes, or the sentence gives it as a value. */
  isValue: boolean;
}

const endingIn = (words: string): RegExp => new RegExp(String.raw`(?:^|\W)(?:${words}):? *[(<\x60]{0,2}$`, 'i');

const CITES = endingIn(
  `close[sd]?|fix(e[sd])?|resolve[sd]?|refs?|references?|see( also)?|cf\\.?|relate[sd]( to)?|depends[ -]on|blocked by|follow[ -]?up( to)?|reverts?|supersedes|commits|PR|pull request|issue|(fixed|done|added|introduced|landed|discussed|described|reported|explained|broken?|regress\\w+) (in|by|at|on|from|since)`,
);
const GIVES_VALUE = endingIn(
  'is|are|be|becomes?|equals?|returns?|gives?|yields?|prints?|produces?|outputs?|defaults? to|=|[=-]>|digest|hash|checksum|value',
);

export const REQUIRES = /\b(must|should|shall|expect\w*|defaults?)\b/i;

const COLOUR =
  /\b(colou?r\w*|hex\w*|rgba?|css|background|foreground|border|fill|stroke|theme|palette|shorthand)\b|#(?=\d*[a-f])([\da-f]{3}){1,2}\b/i;
const COUNTED = endingIn('arg(ument)?|param(eter)?|item|step|line|row|column|order|rule|attempt|invoice|PKCS|UAX|UTS');

function isIssue({ text, repo, label }: Pointer, { before, after, isQuoted, isValue, repos }: Setting): boolean {
  // "It must issue 2 requests" cites nothing.
  if (label) return text.includes('#') || !/^ (?!(is|was|has)\b)[a-z]+s\b/.test(after);
  if (repo) return repos.includes(repo.toLowerCase()) || (!isQuoted && !/^[A-Z]+$|\.\w+$/.test(repo));
  const digits = text.replace(/\D/g, '');
  if (CITES.test(before)) return true;
  if (isQuoted || digits.startsWith('0')) return false;
  if (digits.length < 6 && before.endsWith('(') && /^\)\W*$/.test(after)) return true;
  const isColour = digits.length >= 3 && digits.length <= 4 && COLOUR.test(`${before} ${after}`);
  return digits.length < 6 && !isColour && !isValue && !COUNTED.test(before);
}

function isCommit({ text, repo, label }: Pointer, setting: Setting): boolean {
  const { before, after, isValue, commits, code } = setting;
  if (label || repo || commits.has(text.slice(0, 7))) return true;
  // Git writes an id in lower case, whole or in up to twelve digits. Nearly all mix letters with digits.
  if (!/^([\da-f]{7,12}|[\da-f]{40})$/.test(text) || /^\d+(e\d+)?$/.test(text) || mentions(code, text)) return false;
  const isAside = before.endsWith('(') && after.startsWith(')');
  if (/^[a-f]+\d+$/.test(text)) return CITES.test(before) && !/^ [a-z]/.test(after) && !/^ed\d/.test(text);
  return CITES.test(before) || isAside || !(isValue || COLOUR.test(before));
}

const BEFORE_A_THING = endingIn(
  'the|an?|its|their|each|every|no|any|missing|supports?|adds?|use[sd]?|emits?|ha(s|ve)|accepts?|ignores?|parses?|reads?|writes?|sets?|keeps?|drops?|contains?|carr(y|ies)|without|(annotated|decorated|marked|tagged) (with|as)',
);
const NAMES_A_THING =
  /^ (key(word)?|field|tag|annotation|decorator|directive|(at-)?rule|propert(y|ie)|attribute|block|value|member|entry|element|must)s?\b/i;
/** Of JSON-LD, CSS and the comments that document code. */
const WELL_KNOWN =
  /^@(type|id|context|graph|value|param|returns?|throws|deprecated|since|see|link|example|media|import|font-face|override)$/i;

function isLogin({ text }: Pointer, { before, after, isQuoted, people, code }: Setting): boolean {
  if (people.some((name) => `@${name.toLowerCase()}` === text.toLowerCase())) return true;
  if (isQuoted || WELL_KNOWN.test(text) || mentions(code, text)) return false;
  // In a list, it is what the one before it is.
  const [, earlier] = /(@[\w-]+)(,| and| or|, and) $/.exec(before) ?? [];
  if (earlier && WELL_KNOWN.test(earlier)) return false;
  return !NAMES_A_THING.test(after) && (/\d/.test(text) || !(GIVES_VALUE.test(before) || BEFORE_A_THING.test(before)));
}

const FORGE = /^(\w+\W+)?[^/]*(github|gitlab|bitbucket|codeberg|gerrit)/i;
const PAGE_OF_A_PROJECT = /\/(issues|discussions|releases|blob|tree|actions|runs|files|assets)\//;
const STANDARD_HOST =
  /^https?:\/\/([\w-]+\.)*(ietf\.org|rfc-editor\.org|w3\.org|whatwg\.org|unicode\.org|tc39\.es|json-schema\.org|commonmark\.org|python\.org|mozilla\.org|nodejs\.org|example\.\w+|localhost|127\.0\.0\.1)\b/;
const TELLS_OF_READING =
  /\b(see|read|cf|details?|context|background|more|docs?|documentation|discuss\w*|thread|report\w*|describ\w*|explain\w*|based on|inspired|per|via|found|repro\w*|logs?|screenshot|source|session|ticket|thanks)\b[^.]{0,40}$/i;

function isLink({ text, isChange }: Pointer, { before, after, isQuoted, isValue, repos, code }: Setting): boolean {
  const isPage = isChange || (FORGE.test(text) && PAGE_OF_A_PROJECT.test(text));
  if (isPage && repos.some((name) => text.toLowerCase().includes(`/${name}/`))) return true;
  if (code.includes(text)) return false;
  if (isPage) return isChange || !(isValue && REQUIRES.test(before));
  if (/\/\/[^/@]*:[^/@]*@/.test(text)) return true;
  // With no scheme, it is the path of a module.
  if (STANDARD_HOST.test(text) || !text.includes('://') || isQuoted) return false;
  if (CITES.test(before)) return true;
  const standsAlone = /^\W*(\d+\W+)?$|\($/.test(before) && /^(\W*$|\))/.test(after);
  return !(isValue || REQUIRES.test(before)) && (standsAlone || FORGE.test(text) || TELLS_OF_READING.test(before));
}

const TESTS = { number: isIssue, commit: isCommit, login: isLogin, url: isLink };

/**
 * Whether it cites something or someone, and so must go. A requirement that is lost makes a task unfair, while an
 * agent has no network with which to follow a stray id. So the form alone is never enough.
 */
export function isCitation(pointer: Pointer, line: string, evidence: Evidence, inCode = false): boolean {
  const [before, after] = [line.slice(0, pointer.index), line.slice(pointer.index + pointer.text.length)];
  const inSpan = (before.match(/`+/g)?.length ?? 0) % 2 === 1 && after.includes('`');
  const isQuoted = inCode || inSpan || (/["'“]$/.test(before) && /^["'”]/.test(after));
  const isValue = isQuoted || GIVES_VALUE.test(before) || /^ (must|should|shall)\b/.test(after);
  return TESTS[pointer.kind](pointer, { ...evidence, before, after, isQuoted, isValue });
}
