import { stripVTControlCharacters } from 'node:util';
import type { TestOutcome } from '../../instance/evaluation.ts';
import { relativeFile, SCRIPT } from '../ids.ts';
import { nodeOutcome } from '../node-outcome.ts';
import type { ReportContext } from '../report.ts';
import {
  CUT_SHORT,
  failed,
  type Reading,
  type ReportFile,
  type TestResult,
  UNFINISHED,
  unreadable,
} from '../result.ts';
import { diagnostic, explain, foldAssertions, genuineTests, isBare, tally } from './assertions.ts';
import { isTape, tapeResults } from './tape.ts';
import { type Block, isShort, readStreams, type TapTest } from './tree.ts';

interface Place {
  file?: string;
  names: string[];
  /** In node-tap, the points inside a subtest are its assertions. Elsewhere they are tests. */
  folding: boolean;
  context: ReportContext;
}

/** How node-tap names the tests that it never started. */
const LEFT_IN_QUEUE = /^child test left in queue: (?:t\.\w+ )?/;
/** The names that assertion libraries make up, which many assertions share. */
const MADE_UP_NAME =
  /^(?:|\(unnamed \w+\)|should (?:not )?(?:be (?:\w+ly )?equ\w+(?: strictly)?|match pattern provided)|expect \w+y value|expected to (?:not )?throw)$/;

export function readTap({ name, text }: ReportFile, context: ReportContext): Reading {
  const streams = readStreams(stripVTControlCharacters(text));
  if (!streams.some(({ plan, tests }) => plan !== undefined || tests.length > 0)) {
    return unreadable(`there are no TAP results in it:\n${text}`);
  }
  const file = name.replace(/(?<=[^/])\.[^./]*$/, '') || undefined;
  const results = streams.flatMap((stream) =>
    isTape(stream)
      ? tapeResults(stream).map((result) => ({ file, ...result }))
      : blockResults(stream, { file, names: [], folding: isTimed(stream), context }),
  );
  return { readable: true, results, problem: streams.map(problemOf).find(Boolean) };
}

function isTimed(block: Block): boolean {
  return block.tests.some((test) => test.timed || (test.inner !== undefined && isTimed(test.inner)));
}

function problemOf(stream: Block): string | undefined {
  const { bailOut, plan, tests } = stream;
  if (bailOut) return bailOut;
  if (plan === undefined) return CUT_SHORT;
  return plan === tests.length ? undefined : `the plan is for ${plan} tests, and ${tests.length} are reported`;
}

function blockResults(block: Block, place: Place): TestResult[] {
  const tests = genuineTests(block);
  const uses = tally(tests.map(({ name }) => name));
  return tests.flatMap((test): TestResult[] => {
    if (LEFT_IN_QUEUE.test(test.name)) {
      return [at(place, test.name.replace(LEFT_IN_QUEUE, ''), failed(test.name, { unreached: true }))];
    }
    if (namesFile(test, place)) return fileResults(test, { ...place, file: test.name });
    if (!isBare(test)) return subtestResults(test, place);
    if (place.folding && place.names.length > 0 && !test.skip) return [];
    // More points of this name may have been due, and they share one id.
    const doubtful = isShort(block) && (uses.get(test.name) !== 1 || MADE_UP_NAME.test(test.name));
    const outcome = pointOutcome(test);
    return [at(place, test.name, doubtful && outcome.status === 'passed' ? failed(UNFINISHED) : outcome)];
  });
}

function at({ file, names }: Place, name: string, outcome: TestOutcome): TestResult {
  return { file, names: [...names, name || '(unnamed)'], ...outcome };
}

function pointOutcome(test: TapTest): TestOutcome {
  if (test.skip) return { status: 'skipped' };
  return test.ok ? { status: 'passed' } : failed(explain(test));
}

/** Runners wrap each file in a subtest, or report it as one when it has nothing else to show. */
function namesFile(test: TapTest, { file, names, context }: Place): boolean {
  if (names.length > 0 || isBare(test) || diagnostic(test, 'type') === 'suite') return false;
  if (file !== undefined) return relativeFile(test.name, context) === relativeFile(file, context);
  if (test.name.startsWith(`${context.workspace}/`)) return true;
  // Since Node 20 a file has no subtests, so this is a test that is named after the file it covers.
  return SCRIPT.test(test.name) && !(test.inner && diagnostic(test, 'duration_ms'));
}

function fileResults(test: TapTest, place: Place): TestResult[] {
  const inside = test.inner ? blockResults(test.inner, place) : [];
  const whole = (outcome: TestOutcome): TestResult[] => [...inside, { file: place.file, names: [], ...outcome }];
  if (test.ok || test.skip) {
    if (inside.length > 0) return inside;
    return whole(test.finished && !test.inner ? pointOutcome(test) : { status: 'skipped' });
  }
  if (inside.some(({ status }) => status === 'failed')) return inside;
  // node:test turns the file's standard error into the comments before it.
  const message = [...test.comments, test.finished ? explain(test) : UNFINISHED].join('\n');
  const crashed = !test.finished || test.inner !== undefined || diagnostic(test, 'exitCode') !== undefined;
  return whole(failed(message, { unreached: crashed }));
}

function subtestResults(test: TapTest, place: Place): TestResult[] {
  const inside = test.inner ? blockResults(test.inner, { ...place, names: [...place.names, test.name] }) : [];
  const own = ownOutcome(test, inside, place);
  return own ? [...inside, at(place, test.name, own)] : inside;
}

/** Of the test itself, apart from its subtests. Undefined for a mere group, unless that failed on its own account. */
function ownOutcome(test: TapTest, inside: TestResult[], { folding }: Place): TestOutcome | undefined {
  const failureType = diagnostic(test, 'failureType');
  const suite = diagnostic(test, 'type') === 'suite';
  if (test.finished && (failureType || suite)) {
    return nodeOutcome({ ...test, suite, failureType, wholeFile: false, message: explain(test) });
  }
  if (!test.inner || test.skip) return test.finished ? pointOutcome(test) : failed(UNFINISHED);
  const points = genuineTests(test.inner);
  // Beside other subtests, a skipped point is taken for a skipped subtest.
  const flat = points.every(isBare);
  const isAssertion = (point: TapTest): boolean =>
    folding && isBare(point) && !LEFT_IN_QUEUE.test(point.name) && (flat || !point.skip);
  const assertions = points.filter(isAssertion);
  const outcome = foldAssertions(assertions);
  if (outcome.status === 'failed') return outcome;
  if (!test.finished || isShort(test.inner)) return failed(explain(test) || UNFINISHED);
  if (!test.ok && !inside.some(({ status }) => status === 'failed')) return failed(explain(test));
  const passedInNode = test.ok && diagnostic(test, 'duration_ms') !== undefined;
  return assertions.length > 0 || inside.length === 0 || passedInNode ? outcome : undefined;
}
