import { words } from '../../languages/shared/syntax.ts';

/** `Key: value`, where the value is a person whatever it looks like. */
export const CREDIT =
  /^[\s>*-]*(?:signed-off|co-?authored|co-developed|reviewed|acked|tested|reported|suggested|helped|assisted|approved)-by *: *([^<\n]*)/gim;
/** These may as well be the fields of a form or the headers of a message. */
const MAY_NAME_A_PERSON = /^[\s>*-]*(?:[\w-]+-by|cc|reviewers?|authors?|contact) *:\s*(.*)/i;
const PERSON = /[\w.]@[\w-]+\.|(^|\s)@\w|^\p{Lu}[\p{Ll}.]+( \p{Lu}[\p{L}.'-]+){1,3}(,|$)/u;

const OF_TOOLS = new RegExp(
  [
    String.raw`^[\s>*-]*(?:change-id|pr-url|git-svn-id): *(?:I[\da-f]{8}|\w+://)`,
    String.raw`^[\s*-]*merge (?:pull request (?:#|from )|commit from fork|branch \S+$|(?:remote-tracking )?(?:branch(?:es)?|tag|commit) ['"]|[\da-f]{7,} into |\S+ into (?:main|master)$)`,
    String.raw`^\W*(?:(?:thanks|thank you|cheers|regards|lgtm)(?:\W*$|[,!.]| (?:for|to|again|a lot|in advance|[^a-z]))|cc:? +@).{0,60}$`,
    String.raw`^\s*(?:-{5,}\s*$|# Conflicts:|#\t)`,
  ].join('|'),
  'i',
);

const CHECKBOX = /^\s*[-*+] \[[ x]\] */i;
const PLEDGE =
  /^(I|we)('ve| have| had| did| ran| read| agree| confirm| certify| understand| am| will| \w+ed)\b|^my (code|changes?|pr|commits?)\b|\b(CLA|DCO|code of conduct|certifi\w+ of origin|contribut\w+ (guide\w*|licen\w+)|(non-)?breaking change|style guide\w*)\b/i;
/** The words in which templates speak of making a pull request, and not of what it does. */
const OF_PROCESS = new Set(
  words(`a an the and or if is are be been has have was were for to of in on with as all any no not this that it my
    new existing relevant necessary needed applicable appropriate corresponding where when included include add added
    update updated change changed run ran pass passing passed locally test tested unit integration benchmark bench doc
    documentation documented docstring readme changelog entry release note news lint linted linter formatted style ci green
    check checked coverage commit message code follow pr pull request issue linked title description review reviewed
    self ready rebased squashed signed off bug fix bugfix feature refactor refactoring chore other enhancement improvement
    npm yarn make tox pre hook build written write cover prove work make sure ensure version bump bumped`),
);

function isChore(item: string): boolean {
  const all = item.toLowerCase().match(/[a-z]+/g) ?? [];
  const usual = all.filter((word) =>
    [word, word.replace(/s$/, ''), word.replace(/es$/, '')].some((form) => OF_PROCESS.has(form)),
  );
  return PLEDGE.test(item) || usual.length >= 0.8 * all.length;
}

/** The same whether or not its box is ticked. */
export const checklistItem = (line: string): string | undefined =>
  CHECKBOX.test(line) ? line.replace(CHECKBOX, '').replace(/\s+/g, ' ').trim() : undefined;

/** Whether a line is a signature, a greeting, or what a tool or a template put there. */
export function isBoilerplate(line: string, people: readonly string[], templateItems: ReadonlySet<string>): boolean {
  const item = checklistItem(line);
  if (item !== undefined) return templateItems.has(item) || isChore(item);
  const value = MAY_NAME_A_PERSON.exec(line)?.[1]?.trim() ?? '';
  return line.search(CREDIT) === 0 || OF_TOOLS.test(line) || PERSON.test(value) || people.includes(value);
}
