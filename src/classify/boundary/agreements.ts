import { mentions } from '../../common/text.ts';
import { type Codebase, cite, siblingsOf, type Versions } from '../codebase.ts';
import { imports } from '../modules.ts';
import { isBuiltIn } from '../spelling.ts';
import { crosses, originOfWord, type Pair } from './crossing.ts';
import { type Change, type Departure, departures, lacks } from './departures.ts';
import type { Mismatch } from './mismatch.ts';
import { counterpartsIn, isReading, mentionsOf, offers, ROLES, segmentsOf, type Word, wordsIn } from './words.ts';

/** Two repositories, and all that is known of the trial. `printed` is what failing tests and services said. */
interface Case extends Pair {
  versions: Versions;
  printed: string;
}

const phrase = (word: Word): string => `${word.repo} ${ROLES[word.role].verb} ${word.word} (${cite(word)})`;

/** `theirs` is what the sibling says instead, or its name if it says nothing. */
function mismatchOf(ours: Word, theirs: Word | string): Mismatch[] {
  const common = { kind: ROLES[ours.role].kind, repo: ours.repo, file: ours.file, line: ours.line };
  return typeof theirs === 'string'
    ? [{ ...common, other: theirs, names: [ours.word], text: `${phrase(ours)}; ${theirs} does not offer it` }]
    : [
        {
          ...common,
          other: theirs.repo,
          theirs,
          names: [ours.word, theirs.word],
          text: `${phrase(ours)}; ${phrase(theirs)}`,
        },
      ];
}

const HTTP_FIELDS = 'ok status statusCode statusText headers body url method code cause errno env argv socket'.split(
  ' ',
);

/** A key that is not the platform's own. */
const isKey = ({ role, word }: Word): boolean =>
  (role === 'read' || role === 'write') && !isBuiltIn(word) && !HTTP_FIELDS.includes(word);

/** Of these there are few, so one cannot stand for another by chance, and both sides use many of them. */
const isHttp = ({ role }: Word): boolean => role === 'method' || role === 'expects' || role === 'replies';

function keysBeside(code: Codebase | undefined, { file, line, word }: Word): string[] {
  const words = code ? wordsIn(code, file).filter((one) => one.line === line && one.word !== word) : [];
  return words.flatMap((one) => (isBuiltIn(one.word) || !['read', 'write'].includes(one.role) ? [] : one.word));
}

/** On another line than the reference's, a word stands for it only if it is new, and has no other explanation. */
function standsFor({ workspace, ours, versions }: Case, { expected, because }: Departure, actual: Word): boolean {
  if (because === 'line' || isHttp(actual)) return true;
  if (actual.role === 'code' || !lacks(versions.base.get(ours.repo), actual)) return false;
  const alike = because === 'spelling';
  if (actual.role === 'route' || (alike && (actual.role === 'text' || actual.role === 'define'))) return true;
  if (actual.role === 'text')
    return keysBeside(ours, actual).some((key) =>
      keysBeside(versions.reference.get(ours.repo), expected).includes(key),
    );
  const [unmet, foreign] = [counterpartsIn(ours, actual).length === 0, Boolean(originOfWord(workspace, ours, actual))];
  return alike ? unmet || foreign : unmet && foreign && isKey(actual);
}

/** A server may match a route piece by piece, so a piece that tells two routes apart will do. */
function counterparts(code: Codebase | undefined, word: Word, rival: Word): Word[] {
  const found = counterpartsIn(code, word);
  const piece = segmentsOf(word.word).findLast((segment) => !segmentsOf(rival.word).includes(segment));
  return found.length === 0 && word.role === 'route' && piece
    ? counterpartsIn(code, { word: piece, role: 'text' })
    : found;
}

/** A constant with no value but its name, as in an enum, which may be sent as it is. */
function isOwnValue(code: Codebase | undefined, word: Word): boolean {
  const items = code?.lineAt(word).split(/[,;{}]/) ?? [];
  return word.role === 'define' && items.some((item) => item.trim() === word.word.toUpperCase());
}

/** A dotted name may be the end of the sibling's, unless the reference has both spell it out. */
function isKnown({ theirs, versions }: Case, said: Word, agreed: Word): boolean {
  const isSpeltOut =
    agreed.role === 'text' &&
    agreed.word.includes('.') &&
    counterpartsIn(versions.reference.get(theirs.repo), agreed).some(({ word }) => word === agreed.word);
  return counterparts(theirs, said, agreed).some(({ word }) => !isSpeltOut || word === said.word);
}

/**
 * How the sibling's reference spells our words, if it has this one. Where it has it only as a string in another case,
 * as `getdel` for `GETDEL`, their protocol does not mind case.
 */
function spellingIn({ ours, theirs, versions }: Case, expected: Word, rival: Word): ((word: Word) => Word) | undefined {
  const reference = versions.reference.get(theirs.repo);
  if (counterparts(reference, expected, rival).length > 0) return (word) => word;
  if (expected.role !== 'text' && !isOwnValue(versions.reference.get(ours.repo), expected)) return undefined;
  const [lower, upper] = [expected.word.toLowerCase(), expected.word.toUpperCase()];
  if (expected.word !== lower && expected.word !== upper) return undefined;
  const respell = (one: Word): Word => ({
    ...one,
    word: expected.word === upper ? one.word.toLowerCase() : one.word.toUpperCase(),
  });
  return counterpartsIn(reference, respell(expected)).some(({ role }) => role === 'text') ? respell : undefined;
}

/** The reference has both agree on a word. We put another in its place, which the sibling does not know. */
function replaced(one: Case, departure: Departure, theirChange: Change | undefined): Mismatch[] {
  const { theirs } = one;
  const { expected, actual, because } = departure;
  const spell = actual && spellingIn(one, expected, actual);
  if (!actual || !spell) return [];
  if (actual.role === 'call' && isBuiltIn(actual.word) && isBuiltIn(expected.word)) return [];
  const [agreed, said] = [spell(expected), spell(actual)];
  // Both may have settled on another word, and a word that the sibling does have is merely the wrong one to use.
  const instead = theirChange?.departures.find(
    (its) => its.because === 'line' && its.expected.word === agreed.word,
  )?.actual;
  const isFixed = because === 'line' && (isHttp(actual) || actual.role === 'code');
  if (instead?.word === said.word || (!isFixed && isKnown(one, said, agreed))) return [];
  const wanted = instead ? [instead] : counterparts(theirs, agreed, said);
  const shown = wanted.find(({ role }) => role !== 'text') ?? wanted[0];
  return shown && standsFor(one, departure, actual) && crosses(one, expected, actual, wanted)
    ? mismatchOf(actual, shown)
    : [];
}

/** Whether a request was turned away for its route or method, on a line that has this word. */
const refused = (printed: string, word = ''): boolean =>
  printed.split('\n').some((line) => line.includes(word) && (mentions(line, '404') || mentions(line, '405')));

const serves = (code: Codebase): boolean => !lacks(code, { word: '404', role: 'replies' });

/** We provide, and left out what the sibling still uses. What a user leaves out is merely unfinished. */
function dropped({ workspace, ours, theirs, versions, printed }: Case, { expected, actual }: Departure): Mismatch[] {
  if (actual || !['write', 'define', 'route'].includes(expected.role)) return [];
  if (!mentionsOf(ours, expected).every(isReading)) return [];
  if (counterpartsIn(versions.reference.get(theirs.repo), expected).length === 0) return [];
  const user = counterpartsIn(theirs, expected).find((word) => {
    if (word.role === 'route') return refused(printed, serves(ours) ? undefined : segmentsOf(word.word).at(-1));
    if (!isReading(word) || isBuiltIn(word.word)) return false;
    const origin = originOfWord(workspace, theirs, word);
    if (imports(workspace, theirs, ours)) return origin !== undefined || !offers(theirs, word);
    return !imports(workspace, ours, theirs) && (origin === 'reply' || (origin && mentions(printed, word.word)));
  });
  return user ? mismatchOf(user, ours.repo) : [];
}

/** A key that nobody else knows: read from the sibling's value, or wrapped around one that the two agree on. */
function unknownKey({ workspace, ours, theirs }: Case, word: Word): Mismatch[] {
  const known = isKey(word) && [...workspace.values()].flatMap((code) => counterpartsIn(code, word));
  if (!known || known.some((one) => word.role === 'read' || isReading(one))) return [];
  const text = `${ours.lineAt(word)} ${ours.lineAt({ ...word, line: word.line + 1 })}`;
  const inner = /^["'\]]*(?:\??\.|\[["']|:\s*\{\s*["']?)(\w+)/.exec(text.split(word.word)[1] ?? '')?.[1];
  const wrapped = inner ? counterpartsIn(theirs, { word: inner, role: word.role }) : [];
  if (word.role === 'write') {
    const reader = wrapped.find((one) => isReading(one) && originOfWord(workspace, theirs, one));
    return reader ? mismatchOf(word, reader) : [];
  }
  const origin = originOfWord(workspace, ours, word);
  return origin === theirs || (typeof origin === 'string' && wrapped.length > 0) ? mismatchOf(word, theirs.repo) : [];
}

/** An HTTP method that the sibling refused, or a variant of a command or flag of which it knows only the plain one. */
function unknownCommand({ workspace, ours, theirs, printed }: Case, word: Word): Mismatch[] {
  if (!['text', 'method'].includes(word.role) || counterpartsIn(theirs, word).length > 0) return [];
  if (word.role === 'method') return serves(theirs) && refused(printed, word.word) ? mismatchOf(word, theirs.repo) : [];
  if (imports(workspace, ours, theirs) || imports(workspace, theirs, ours)) return [];
  const isVariant = (plain: Word): boolean =>
    word.word.startsWith(`${plain.word}-`) || [plain, word].every((flag) => flag.word.startsWith('--'));
  const plain = wordsIn(ours, word.file).filter((one) => one.role === 'text' && isVariant(one));
  const isShared = plain.some((one) => counterpartsIn(theirs, one).some(({ role }) => role === 'text'));
  return isShared ? mismatchOf(word, theirs.repo) : [];
}

export interface Disagreements {
  mismatches: Mismatch[];
  /** Names that a repository reads in place of one of its own, or of the language's. */
  slips: Word[];
}

/**
 * Fields, values, routes and statuses on which the reference has two repositories agree, and the submission does not.
 * Only the blamed can have broken one: the others were seen to work with the reference, however they differ from it.
 */
export function brokenAgreements(
  versions: Versions,
  blamed: readonly string[],
  printed: string,
  isSlip: (word: Word) => boolean,
): Disagreements {
  const { submitted: workspace, reference } = versions;
  const changes = new Map([...workspace].map(([repo, code]) => [repo, departures(code, reference.get(repo) ?? code)]));
  const [others, lacking, slips]: [Mismatch[], Mismatch[], Word[]] = [[], [], []];
  for (const ours of workspace.values()) {
    if (!blamed.includes(ours.repo)) continue;
    const cases = siblingsOf(workspace, ours.repo).map((theirs) => ({ workspace, ours, theirs, versions, printed }));
    for (const departure of changes.get(ours.repo)?.departures ?? []) {
      const { expected, actual, because } = departure;
      const slipped = actual !== undefined && isReading(actual) && isSlip(actual);
      const found = slipped ? [] : cases.flatMap((one) => replaced(one, departure, changes.get(one.theirs.repo)));
      others.push(...found);
      lacking.push(...cases.flatMap((one) => dropped(one, departure)));
      if (!actual || !isReading(actual) || because !== 'line' || found.length > 0) continue;
      if (slipped || (offers(ours, expected) && !offers(ours, actual))) slips.push(actual);
    }
    for (const word of changes.get(ours.repo)?.novel ?? []) {
      if (isReading(word) && isSlip(word)) slips.push(word);
      else lacking.push(...cases.flatMap((one) => [...unknownKey(one, word), ...unknownCommand(one, word)]));
    }
  }
  // A route says more than its pieces, and a word in place of another more than a word that is lacking.
  others.sort((a, b) => Number(b.kind === 'route') - Number(a.kind === 'route'));
  const explained = others.flatMap(({ names }) => names);
  return {
    mismatches: [...others, ...lacking.filter(({ names }) => !names.some((name) => explained.includes(name)))],
    slips,
  };
}
