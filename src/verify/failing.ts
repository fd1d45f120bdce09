import path from 'node:path/posix';
import { groupBy, maxBy } from '../common/collections.ts';
import { firstFew, mentions, oneLine } from '../common/text.ts';
import { type Evaluation, EXPECTED_FAILURE, type TestOutcome } from '../instance/evaluation.ts';
import type { Verification } from '../instance/verification.ts';
import { errorLine } from '../suites/error-line.ts';

export type Failing = NonNullable<Verification['failing']>;

/** A file of the hidden tests. `before` is empty for a new one, and `added` holds the lines that it gains. */
export interface HiddenFile {
  repo: string;
  path: string;
  before: string;
  added: string;
}

interface Failure {
  id: string;
  message: string;
  /** It stands for a whole file, class or package, or for a hook. */
  unreached: boolean;
}

/** What fails or does not load in a run with all patches, and passes in no other. */
export function failuresOf(runs: readonly Evaluation[]): Failure[] {
  const run = maxBy(runs, ({ tests }) => Object.keys(tests).length);
  const tests = Object.entries(run?.tests ?? {})
    .filter(([, { status, unreached }]) => status === 'failed' || unreached)
    .filter(([id]) => !runs.some((other) => other.tests[id]?.status === 'passed'))
    .map(([id, { message = '', unreached = false }]) => ({ id, message, unreached }));
  const files = (run?.suites ?? []).flatMap(({ name, unloaded = {}, log }) =>
    Object.entries(unloaded).map(([file, problem]) => ({
      id: `${name}::${file}`,
      message: errorLine(problem) ?? errorLine(log) ?? problem,
      unreached: true,
    })),
  );
  return [...tests, ...files];
}

/** The tests that skip in every run with all patches. One that runs with other parameters is not among them. */
export function skipsOf(runs: readonly Evaluation[]): string[] {
  const outcomes = runs.flatMap(({ tests }) => Object.entries(tests));
  const byTest = groupBy(outcomes, ([id]) => id.replace(/\[.*\]$/s, ''));
  const isSkip = ({ status, message }: TestOutcome): boolean => status === 'skipped' && message !== EXPECTED_FAILURE;
  const skipped = [...byTest.values()].filter((own) => own.every(([, outcome]) => isSkip(outcome)));
  return [...new Set(skipped.flat().map(([id]) => id))];
}

function namesIn(id: string): string[] {
  const [first = '', ...rest] = id.split('::').slice(1);
  return (rest.length > 0 ? rest.join('::') : first).split(' > ').map((name) => name.replace(/(.)[[(].*/s, '$1'));
}

const brings = ({ before, added }: HiddenFile, name: string): boolean =>
  mentions(added, name) && !mentions(before, name);

/** Whether the hidden tests bring its own name, or the file that it stands for. This errs towards no. */
export function isSurelyAdded(id: string, files: readonly HiddenFile[]): boolean {
  const name = namesIn(id).at(-1) ?? '';
  const isNewFile = (file: HiddenFile): boolean => !file.before && mentions(id, path.parse(file.path).name);
  return files.some((file) => brings(file, name) || isNewFile(file));
}

/** Reports do not say who wrote a test, so this goes by its names, and errs towards yes. */
function isAdded({ id, unreached }: Failure, files: readonly HiddenFile[]): boolean {
  const [first = '', ...rest] = id.split('::').slice(1);
  const own = files.filter((file) => mentions(first, path.parse(file.path).name));
  if (own.some(({ before }) => unreached || !mentions(before, namesIn(id).at(-1) ?? ''))) return true;
  // A package stands for the files of its folder.
  const holds = ({ path: file }: HiddenFile): boolean => !file.includes('/') || first.endsWith(path.dirname(file));
  if (unreached && rest.length === 0 && files.some(holds)) return true;
  return files.some((file) => namesIn(id).some((name) => brings(file, name)));
}

/** Undefined unless a test that the change adds is among the failures. */
export function failingOf(failures: readonly Failure[], files: readonly HiddenFile[]): Failing | undefined {
  const added = failures.filter((failure) => isAdded(failure, files));
  const errors = added.flatMap(({ message }) => oneLine(errorLine(message) ?? message, 300) || []);
  const commonest = maxBy(groupBy(errors, (error) => error.replace(/\d+/g, '0')).values(), ({ length }) => length);
  if (added.length === 0) return undefined;
  return { count: added.length, tests: added.map(({ id }) => id), all: failures.length, error: commonest?.[0] ?? null };
}

export function describeFailing({ count, tests, all, error }: Failing): string {
  const what =
    count === 1 ? '1 test that the change adds fails or does' : `${count} tests that the change adds fail or do`;
  const others = all > count ? ` With older tests, that makes ${all}.` : '';
  return (
    `With all patches, ${what} not load: ${firstFew(tests)}.${others} The environment may lack something that they need.` +
    (error === null ? '' : ` The commonest error: ${error}`)
  );
}
