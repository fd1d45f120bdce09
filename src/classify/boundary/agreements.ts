import { type Codebase, cite, siblingsOf, type Versions, type Workspace } from '../codebase.ts';
import { sourceOf } from '../flow.ts';
import { imports } from '../modules.ts';
import { ALIKE, isBuiltIn, likeness, mentions } from '../spelling.ts';
import { type Departure, departures } from './departures.ts';
import type { Mismatch } from './mismatch.ts';
import { counterpartsIn, mentionsOf, type Role, type Word } from './words.ts';

const VERBS: Record<Role, string> = {
  call: 'calls',
  read: 'reads',
  write: 'writes',
  define: 'offers',
  text: 'says',
  route: 'has the route',
  method: 'uses the method',
  expects: 'expects the status',
  replies: 'replies with the status',
};

const KINDS: Record<Role, Mismatch['kind']> = {
  call: 'name',
  define: 'name',
  read: 'field',
  write: 'field',
  text: 'value',
  route: 'route',
  method: 'route',
  expects: 'status',
  replies: 'status',
};

const NEARBY_LINES = 4;

const phrase = (word: Word): string => `${word.repo} ${VERBS[word.role]} ${word.word} (${cite(word)})`;
const isReading = ({ role }: Word): boolean => role === 'read' || role === 'call';
const isHttp = ({ role }: Word): boolean => role === 'method' || role === 'expects' || role === 'replies';

/** Two repositories that the reference has agreeing on a word, as the submission left them. */
interface Pair {
  workspace: Workspace;
  ours: Codebase;
  theirs: Codebase;
}

function isForeign(workspace: Workspace, code: Codebase, word: Word): boolean {
  const line = code.lineAt(word);
  const holder =
    word.receiver ??
    new RegExp(`([\\w$.]+)(?:\\[|\\.\\w+\\()["']${word.word.replace(/\W/g, '.')}`, 'i').exec(line)?.[1] ??
    line;
  return sourceOf(workspace, code, word.file, holder) !== undefined;
}

const offersItself = (code: Codebase, word: Word): boolean =>
  counterpartsIn(code, { word: word.word, role: 'call' }).length > 0;

/** Whether this mention is about the sibling at all. Repositories also share words by chance. */
function crosses({ workspace, ours, theirs }: Pair, expected: Word, actual: Word, counterparts: Word[]): boolean {
  if (isReading(actual)) {
    if (/^(this|self)$/.test(actual.receiver ?? ''))
      return !offersItself(ours, expected) && imports(workspace, ours, theirs);
    return isForeign(workspace, ours, actual) || !offersItself(ours, expected);
  }
  if (actual.role !== 'write' && actual.role !== 'define') return true;
  const foreign = counterparts.some(
    (one) => one.role === 'text' || (isReading(one) && isForeign(workspace, theirs, one)),
  );
  if (!imports(workspace, ours, theirs))
    return (
      foreign ||
      !offersItself(theirs, expected) ||
      (actual.role === 'define' && !imports(workspace, theirs, ours) && isShape(ours, actual))
    );
  // We are the caller, so what we write reaches the sibling only as an argument.
  const around = ours.lines(actual.file).slice(Math.max(0, actual.line - 1 - NEARBY_LINES), actual.line + NEARBY_LINES);
  const called = around
    .flatMap((line) => line.match(/[\w$.]+\(/g) ?? [])
    .some((callee) => sourceOf(workspace, ours, actual.file, callee) === theirs);
  return !offersItself(theirs, expected) || (called && !/^\s*return\s*\{/.test(ours.lineAt(actual)));
}

const isShape = (code: Codebase, { word }: Word): boolean =>
  code.definitionsOf(word).some(({ kind, serialName }) => kind === 'field' && !serialName);

/** A word that only vaguely stands for another must also lead nowhere. */
function isPlausible(
  { workspace, ours }: Pair,
  { expected, inPlace }: Departure,
  actual: Word,
  base: Codebase | undefined,
): boolean {
  if (inPlace) return true;
  if (base && mentionsOf(base, actual).some(({ role }) => role === actual.role) && !isHttp(actual)) return false;
  const alike = likeness(expected.word, actual.word) >= ALIKE;
  if (actual.role === 'route' || isHttp(actual)) return true;
  if (actual.role === 'text' || actual.role === 'define') return alike;
  const dangling = counterpartsIn(ours, actual).length === 0;
  if (alike) return dangling || isForeign(workspace, ours, actual);
  return (
    dangling &&
    !isBuiltIn(actual.word) &&
    actual.file === expected.file &&
    actual.role !== 'call' &&
    isForeign(workspace, ours, actual)
  );
}

/** A server may match a route piece by piece, or by a pattern that we cannot read. */
function routePieces(theirs: Codebase, expected: Word, actual: Word | undefined): Word[] {
  const piece = expected.word
    .split('/')
    .findLast((segment) => /\w/.test(segment) && !actual?.word.split('/').includes(segment));
  return piece ? counterpartsIn(theirs, { word: piece, role: 'text' }) : [];
}

function substituted(
  pair: Pair,
  departure: Departure,
  actual: Word,
  theirChanges: Departure[],
  versions: Versions,
): Mismatch | undefined {
  const { expected } = departure;
  const { ours, theirs } = pair;
  const find = (code: Codebase | undefined, word: Word, instead?: Word): Word[] => {
    const found = counterpartsIn(code, word);
    return code && found.length === 0 && word.role === 'route' && instead ? routePieces(code, word, instead) : found;
  };
  if (find(versions.reference.get(theirs.repo), expected, actual).length === 0) return undefined;
  const theirOwn = theirChanges.find(
    (change) => change.expected.word === expected.word && change.actual && change.inPlace,
  )?.actual;
  // Both may have settled on another word, and a word that the sibling does have is merely the wrong one to use.
  if (theirOwn?.word === actual.word || (!isHttp(actual) && find(theirs, actual, expected).length > 0))
    return undefined;
  if (isHttp(actual) && !departure.inPlace && counterpartsIn(theirs, actual).length > 0) return undefined;
  if (actual.role === 'call' && isBuiltIn(actual.word) && isBuiltIn(expected.word)) return undefined;
  const counterparts = theirOwn ? [theirOwn] : find(theirs, expected, actual);
  const counterpart = counterparts.find(({ role }) => role !== 'text') ?? counterparts[0];
  if (
    !counterpart ||
    !isPlausible(pair, departure, actual, versions.base.get(ours.repo)) ||
    !crosses(pair, expected, actual, counterparts)
  )
    return undefined;
  const { repo, file, line } = actual;
  return {
    kind: KINDS[actual.role],
    repo,
    other: theirs.repo,
    file,
    line,
    names: [actual.word, counterpart.word],
    text: `${phrase(actual)}; ${phrase(counterpart)}`,
  };
}

/** What a provider left out and its user relies on. What a user leaves out is merely unfinished. */
function omitted({ workspace, ours, theirs }: Pair, expected: Word, complaints: string): Mismatch | undefined {
  if (
    !['write', 'define', 'route'].includes(expected.role) ||
    mentionsOf(ours, expected).some((one) => !isReading(one))
  )
    return undefined;
  const user = counterpartsIn(theirs, expected).find(
    (one) => one.role === 'route' || (isReading(one) && !isBuiltIn(one.word)),
  );
  if (!user) return undefined;
  const relies =
    user.role === 'route'
      ? /\b40[45]\b/.test(complaints) &&
        /fetch|request|urlopen|client|http\.(Get|Post)/i.test(theirs.files.get(user.file) ?? '')
      : imports(workspace, theirs, ours)
        ? isForeign(workspace, theirs, user) || !offersItself(theirs, user)
        : !imports(workspace, ours, theirs) && isForeign(workspace, theirs, user) && mentions(complaints, user.word);
  if (!relies) return undefined;
  const { repo, file, line } = user;
  return {
    kind: KINDS[user.role],
    repo,
    other: ours.repo,
    file,
    line,
    names: [user.word],
    text: `${phrase(user)}; ${ours.repo} does not offer it`,
  };
}

export interface Disagreements {
  mismatches: Mismatch[];
  /** Names that a repository reads where it has a like one of its own. */
  slips: Word[];
}

/**
 * Fields, values, routes and statuses on which the reference has two repositories agree, and the submission does not.
 * `complaints` is what the failing tests and the services printed.
 */
export function brokenAgreements(versions: Versions, complaints: string): Disagreements {
  const { submitted: workspace, reference } = versions;
  const changes = new Map([...workspace].map(([repo, code]) => [repo, departures(code, reference.get(repo) ?? code)]));
  const found: Disagreements = { mismatches: [], slips: [] };
  const omissions: Mismatch[] = [];
  for (const ours of workspace.values()) {
    for (const departure of changes.get(ours.repo) ?? []) {
      const { expected, actual, inPlace } = departure;
      const mismatches = siblingsOf(workspace, ours.repo).flatMap((theirs) => {
        const pair = { workspace, ours, theirs };
        if (actual) return substituted(pair, departure, actual, changes.get(theirs.repo) ?? [], versions) ?? [];
        return counterpartsIn(reference.get(theirs.repo), expected).length > 0
          ? (omitted(pair, expected, complaints) ?? [])
          : [];
      });
      (actual ? found.mismatches : omissions).push(...mismatches);
      if (
        actual &&
        inPlace &&
        mismatches.length === 0 &&
        isReading(actual) &&
        !offersItself(ours, actual) &&
        offersItself(ours, expected)
      )
        found.slips.push(actual);
    }
  }
  // A route says more than its pieces, and a word in place of another more than a word that is lacking.
  const ranked = found.mismatches.sort((a, b) => Number(b.kind === 'route') - Number(a.kind === 'route'));
  return {
    ...found,
    mismatches: [
      ...ranked,
      ...omissions.filter(({ names }) => !ranked.some((one) => one.names.includes(names[0] ?? ''))),
    ],
  };
}
