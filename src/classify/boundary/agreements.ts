import { type Codebase, siblingsOf, type Versions } from '../codebase.ts';
import type { Diagnostic } from '../diagnostics.ts';
import { isSlip } from '../slips.ts';
import { ALIKE, isBuiltIn, isPlatformField, likeness } from '../spelling.ts';
import { type Change, type Departure, departures } from './departures.ts';
import { type Mismatch, mismatchOf } from './mismatch.ts';
import { invented, omitted, unknownCommand } from './one-sided.ts';
import { isReading, offers, origin, type Pair, reaches } from './reach.ts';
import { affixedIn, counterpartsIn, mentionsOf, type Word, wordsIn } from './words.ts';

const isHttp = ({ role }: Word): boolean => role === 'method' || role === 'expects' || role === 'replies';

/** The keys and members on a word's line. */
function neighbours(code: Codebase | undefined, word: Word): Word[] {
  const line = code ? wordsIn(code, word.file).filter((one) => one.line === word.line && one.word !== word.word) : [];
  return line.filter((one) => (one.role === 'read' || one.role === 'write') && !isBuiltIn(one.word));
}

/** Whether a word on an otherwise different line can be taken to stand for the reference's. */
function standsFor({ workspace, ours }: Pair, expected: Word, actual: Word, { base, reference }: Versions): boolean {
  if (isHttp(actual) || actual.role === 'code') return isHttp(actual);
  const before = base.get(ours.repo);
  if (before && mentionsOf(before, actual).some(({ role }) => role === actual.role)) return false;
  const alike = likeness(expected.word, actual.word) >= ALIKE;
  if (actual.role === 'route' || (alike && (actual.role === 'text' || actual.role === 'define'))) return true;
  if (actual.role === 'text') {
    const beside = neighbours(reference.get(ours.repo), expected).map(({ word }) => word);
    return neighbours(ours, actual).some(({ word }) => beside.includes(word));
  }
  const dangling = counterpartsIn(ours, actual).length === 0;
  const foreign = origin(workspace, ours, actual) !== undefined;
  if (alike) return dangling || foreign;
  return (
    dangling &&
    foreign &&
    !isBuiltIn(actual.word) &&
    !isPlatformField(actual.word) &&
    ['read', 'write'].includes(actual.role)
  );
}

/** A server may match a route piece by piece, so a piece that tells two routes apart will do. */
function counterparts(code: Codebase | undefined, word: Word, rival: Word): Word[] {
  const found = counterpartsIn(code, word);
  if (!code || found.length > 0) return found;
  if (word.role !== 'route') return word.role === 'call' ? [] : affixedIn(code, word);
  const piece = word.word
    .split('/')
    .findLast((segment) => /\w/.test(segment) && !rival.word.split('/').includes(segment));
  return piece ? counterpartsIn(code, { word: piece, role: 'text' }) : [];
}

function substituted(
  pair: Pair,
  { expected, actual, inPlace }: Departure,
  theirChange: Change | undefined,
  versions: Versions,
): Mismatch[] {
  const { theirs } = pair;
  if (!actual || counterparts(versions.reference.get(theirs.repo), expected, actual).length === 0) return [];
  if (actual.role === 'call' && isBuiltIn(actual.word) && isBuiltIn(expected.word)) return [];
  // Both may have settled on another word, and a word that the sibling does have is merely the wrong one to use.
  const theirOwn = theirChange?.departures.find((one) => one.inPlace && one.expected.word === expected.word)?.actual;
  const fixed = inPlace && (isHttp(actual) || actual.role === 'code');
  const known = !fixed && counterparts(theirs, actual, expected).length > 0;
  if (known || theirOwn?.word === actual.word) return [];
  const wanted = theirOwn ? [theirOwn] : counterparts(theirs, expected, actual);
  const shown = wanted.find(({ role }) => role !== 'text') ?? wanted[0];
  const holds =
    shown && (inPlace || standsFor(pair, expected, actual, versions)) && reaches(pair, expected, actual, wanted);
  return holds ? [mismatchOf(actual, shown)] : [];
}

export interface Disagreements {
  mismatches: Mismatch[];
  /** Names that a repository reads in place of one of its own. */
  slips: Word[];
}

/**
 * Fields, values, routes and statuses on which the reference has two repositories agree, and the submission does not.
 * `complaints` is what the failing tests and the services printed.
 */
export function brokenAgreements(versions: Versions, complaints: string, diagnostics: Diagnostic[]): Disagreements {
  const isOwn = (one: Word): boolean =>
    isSlip(versions, one, one.word, diagnostics.find(({ subject }) => subject === one.word)?.detail);
  const { submitted: workspace, reference } = versions;
  const changes = new Map([...workspace].map(([repo, code]) => [repo, departures(code, reference.get(repo) ?? code)]));
  const [replaced, lacking]: [Mismatch[], Mismatch[]] = [[], []];
  const slips: Word[] = [];
  for (const ours of workspace.values()) {
    const pairs = siblingsOf(workspace, ours.repo).map((theirs) => ({ workspace, ours, theirs }));
    for (const departure of changes.get(ours.repo)?.departures ?? []) {
      const slipped = departure.actual?.role === 'call' && isOwn(departure.actual);
      const found = (slipped ? [] : pairs).flatMap((pair) =>
        substituted(pair, departure, changes.get(pair.theirs.repo), versions),
      );
      replaced.push(...found);
      lacking.push(...pairs.flatMap((pair) => omitted(pair, departure, versions, complaints)));
      const { expected, actual, inPlace } = departure;
      const own = found.length === 0 && inPlace && offers(ours, expected);
      if (own && actual && isReading(actual) && !offers(ours, actual)) slips.push(actual);
    }
    for (const word of changes.get(ours.repo)?.novel ?? []) {
      if (isReading(word) && isOwn(word)) slips.push(word);
      else lacking.push(...pairs.flatMap((pair) => [...invented(pair, word), ...unknownCommand(pair, word)]));
    }
  }
  // A route says more than its pieces, and a word in place of another more than a word that is lacking.
  replaced.sort((a, b) => Number(b.kind === 'route') - Number(a.kind === 'route'));
  const explained = new Set(replaced.flatMap(({ names }) => names));
  return {
    mismatches: [...replaced, ...lacking.filter(({ names }) => !names.some((name) => explained.has(name)))],
    slips,
  };
}
