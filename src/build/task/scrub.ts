/** What must not reach the agent. */
export interface Secrets {
  /** Names and logins. */
  people: readonly string[];
  /** The lines that the reference adds to the source, as `squeezed` gives them. */
  solutionLines: ReadonlySet<string>;
  /** Decorators and annotations of the code, such as `@cached`, which look like mentions of people. */
  annotations: ReadonlySet<string>;
}

const MIN_TELLING_LINE = 20;
/** A longer one is a log or an image, and slow to search. */
const MAX_LINE = 4000;
const FENCE = /^[ \t]*(`{3,}|~{3,})([^\n]*)\n([\s\S]*?)(?:^[ \t]*\1[`~]*[ \t]*$|(?![\s\S]))/gm;
const DIFF_START = /^\s*(diff --git |@@ -\d|--- (a\/|\/dev\/null)|\+\+\+ b\/|index [0-9a-f]+\.\.)/m;
const URL = /<?\b(?:https?|git(?:\+\w+)?|ssh):\/\/[^\s<>)\]"'`]*[^\s<>)\]"'`.,;:]>?/g;
const FORGE_URL =
  /\/\/[^/]*(github|gitlab|bitbucket|codeberg|gerrit)|\/(pulls?|issues|commits?|compare|merge_requests|releases|blob|tree)\/|\.(patch|diff|git)\b|\/\/[^/]*@/i;
const SPECIFICATION_URL =
  /^<?https?:\/\/([\w-]+\.)*(ietf\.org|rfc-editor\.org|w3\.org|whatwg\.org|unicode\.org|tc39\.es|json-schema\.org|commonmark\.org|python\.org|mozilla\.org|nodejs\.org|example\.\w+|localhost|127\.0\.0\.1)\b/;
/** Stands where a link was, until the words that led up to it have gone too. */
const GONE = '\uE000';
const REFERENCE = new RegExp(
  [
    String.raw`:(?:issue|pr|pull|ghsa|gh|user):\x60[^\x60]*\x60`,
    String.raw`(?:[\w.-]{1,100}\/)?[\w.-]{0,100}(?<!&)#\d+\b`,
    String.raw`\bGH-\d+\b`,
    String.raw`\b(?:PR|pull request|issue) \d+\b`,
    String.raw`(?:[\w.-]{1,100}\/[\w.-]{1,100}@)?(?<![\w#-])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b(?!-)`,
    String.raw`\b(?:www\.)?github\.com\/[^\s)\]]+`,
  ].join('|'),
  'gi',
);
const LEAD_IN =
  '(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|refs?|references?|see(?: also)?|related(?: to)?|relates to|depends[ -]on|requires|needs|blocked by|companion(?: PR)?(?: to| of)?|part of|follow[ -]?up(?: to)?|cherry picked from commit|in|by|from|via|for|at|of|PR|issue|reported by)';
const DEAD_LINK = new RegExp(String.raw`(?:\b${LEAD_IN}:? *){0,3}${GONE}(?:(?:,| and|, and)? *${GONE})*`, 'gi');
const NOISE_LINE = new RegExp(
  [
    String.raw`^[\s>*-]*(?:[\w-]+-by|cc|change-id|reviewers?|authors?|contact|pr-url|depends-on|git-svn-id)\s*:`,
    String.raw`^\s*[-*] \[[ x]\]`,
    String.raw`^\s*#* *\**checklist\b`,
    String.raw`^\W*${LEAD_IN}(?: (?:issue|PR|pull request)s?)?\W*:\W*$`,
    String.raw`^[\s*-]*merge (?:pull request|branch|remote-tracking|tag|commit|\w+ into)\b`,
    String.raw`^\W*(?:thanks|thank you|cheers|regards|lgtm|\/?cc)\b.{0,60}$`,
    String.raw`^\s*(?:-{5,}|# Conflicts:|#\t)`,
  ].join('|'),
  'i',
);

export function squeezed(line: string): string {
  return line.replace(/[\s;,]+/g, '');
}

/** Takes out diffs, the reference's code, links to the fix, personal details and the boilerplate of templates. */
export function scrub(text: string, secrets: Secrets): string {
  const plain = text
    .split(/\r\n?|\n/)
    .filter((line) => line.length <= MAX_LINE)
    .join('\n')
    .replace(/<!--[\s\S]*?(-->|$)|[^\P{Cc}\n\t]|\uE000/gu, '');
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

function isSolution(line: string, { solutionLines }: Secrets): boolean {
  const code = squeezed(line.replace(/^\s*[+>]/, ''));
  return code.length >= MIN_TELLING_LINE && solutionLines.has(code);
}

function givesAway(language: string, code: string, secrets: Secrets): boolean {
  const isDiff = /^\s*(diff|patch|suggestion)/i.test(language) || DIFF_START.test(code) || /^-.*\n\+/m.test(code);
  return isDiff || code.split('\n').some((line) => isSolution(line, secrets));
}

function scrubCode(code: string, secrets: Secrets): string {
  return withoutPeople(
    code.replace(URL, (url) => (FORGE_URL.test(url) ? 'https://example.com/' : url)),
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
    .flatMap((line) => {
      inDiff = DIFF_START.test(line) || (inDiff && /^([ +\\@-]|$)/.test(line));
      if (inDiff || NOISE_LINE.test(line) || isSolution(line, secrets)) return [];
      const clean = scrubLine(line, secrets);
      return clean !== line && !/[\p{L}\p{N}]/u.test(clean) ? [] : [clean];
    });
  return lines.join('\n');
}

function scrubLine(line: string, secrets: Secrets): string {
  const marked = line
    .replace(/!\[[^\]]*\]\([^)]*\)|<img\b[^>]*>|^\s*\[[^\]]+\]: \S+.*/g, '')
    .replace(/\[([^\]]*)\]\([^)]*\)|`([^`<]*) <[^>]*>`_+/g, '$1$2')
    .replace(URL, (url) => (SPECIFICATION_URL.test(url) && !FORGE_URL.test(url) ? url : GONE))
    .replace(/`([^`]+)`/g, (whole, code: string) =>
      isSolution(code, secrets) && /[=;{]|\breturn\b/.test(code) ? GONE : whole,
    )
    .replace(REFERENCE, GONE)
    .replace(/(?:\b(?:thanks(?: to)?|cc) +)?(?<![\w`./])@[a-z\d][\w-]*(?![\w/(`-]|\.\w)/gi, (mention) =>
      secrets.annotations.has(mention) ? mention : GONE,
    );
  if (!marked.includes(GONE)) return withoutPeople(marked, secrets);
  const tidy = marked
    .replace(DEAD_LINK, '')
    .replace(/ *(\([ ,;]*\)|\[[ ,;]*\])(?!\S*`)(?<=(?:^| )[([][ ,;]*[)\]])/g, '')
    .replace(/(?<=\S) {2,}/g, ' ')
    .replace(/ +([.,;:)])(?=\s|$)/g, '$1')
    .replace(/([.,:])[.,]+(?=\s|$)/g, '$1')
    .replace(/^[.,:; ]+/, '');
  return withoutPeople(tidy, secrets);
}

function withoutPeople(text: string, { people }: Secrets): string {
  let clean = text
    .replace(/<?\b[\w.+-]{1,64}@(?!example\.)[a-z][\w-]*(\.[\w-]+)*\.[a-z]{2,}\b>?/gi, 'someone@example.com')
    .replace(/(\/home\/|\/Users\/|\\Users\\)[^/\\\s]+/g, '$1user')
    .replace(/\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|sk-[\w-]{20,}|AKIA[A-Z0-9]{16})\b/g, 'REDACTED');
  for (const name of people) {
    const escaped = name.replace(/[^\p{L}\p{N} ]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
    clean = clean.replace(
      new RegExp(String.raw`(?<![\p{L}\p{N}_.\x60-])${escaped}(?![\p{L}\p{N}_(\x60-])`, 'gu'),
      'someone',
    );
  }
  return clean;
}
