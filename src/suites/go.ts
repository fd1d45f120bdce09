import { z } from 'zod';
import type { TestOutcome } from '../instance/evaluation.ts';
import { jsonLine } from './json.ts';
import { CUT_SHORT, failed, type Reading, type ReportFile, type TestResult, UNFINISHED, unreadable } from './result.ts';

const eventSchema = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
});

type GoEvent = z.output<typeof eventSchema>;

/** A test, or under the name '' its package. `state` is the last action that was not output. */
interface Entry {
  state: string;
  output: string;
}

const FRAMING = /^(?:=== (?:RUN|PAUSE|CONT|NAME|ATTR) |--- (?:PASS|FAIL|SKIP): |(?:PASS|FAIL)(?:\t|$))/;
const STATES = new Set(['start', 'run', 'pause', 'cont', 'pass', 'fail', 'skip']);
const ENDED = new Set(['pass', 'fail', 'skip']);
/** Before Go 1.24, a package that does not compile is reported outside the JSON. */
const PLAIN_BUILD_FAILURE = /^FAIL\t(\S+) \[(?:build|setup) failed\]$/;

/** `go test -json`. */
export function readGo({ text }: ReportFile): Reading {
  const packages = collect(text);
  if (packages.size === 0) return unreadable(`this is not the output of go test -json:\n${text}`);
  const finished = [...packages.values()].every((tests) => [...tests.values()].every(({ state }) => ENDED.has(state)));
  return {
    readable: true,
    results: [...packages].flatMap(([name, tests]) => packageResults(name, tests)),
    problem: finished ? undefined : CUT_SHORT,
  };
}

function collect(text: string): Map<string, Map<string, Entry>> {
  const packages = new Map<string, Map<string, Entry>>();
  const builds = new Map<string | undefined, string>();
  const record = ({ Action, Package = '', Test = '', Output = '', FailedBuild }: GoEvent): void => {
    const tests = packages.get(Package) ?? new Map<string, Entry>([['', { state: 'start', output: '' }]]);
    const entry = tests.get(Test) ?? { state: 'run', output: '' };
    packages.set(Package, tests.set(Test, entry));
    // With -count, a test runs again under the same name.
    if (STATES.has(Action) && entry.state !== 'fail' && entry.state !== 'skip') entry.state = Action;
    if (Action === 'fail') entry.state = Action;
    if (!FRAMING.test(Output.trim())) entry.output += Output;
    if (FailedBuild) entry.output += builds.get(FailedBuild) ?? '';
  };
  const plain: string[] = [];
  for (const line of text.split('\n')) {
    const event = jsonLine(line, eventSchema);
    const unbuilt = event ? undefined : PLAIN_BUILD_FAILURE.exec(line)?.[1];
    if (unbuilt) record({ Action: 'fail', Package: unbuilt, Output: plain.splice(0).join('\n') });
    else if (!event) plain.push(line);
    else if (event.ImportPath)
      builds.set(event.ImportPath, (builds.get(event.ImportPath) ?? '') + (event.Output ?? ''));
    else record(event);
  }
  return packages;
}

function packageResults(file: string, tests: Map<string, Entry>): TestResult[] {
  const named = [...tests].filter(([name]) => name !== '');
  const troubled = named.filter(([, { state }]) => state !== 'pass' && state !== 'skip');
  const parents = new Set(troubled.map(([name]) => parentOf(name, tests)));
  const results: TestResult[] = named.map(([name, entry]) => ({
    file,
    names: name.split('/'),
    ...outcomeOf(entry, parents.has(name)),
  }));
  const whole = tests.get('');
  if (whole?.state === 'fail' && (troubled.length === 0 || /^panic: /m.test(whole.output))) {
    results.push({ file, names: [], ...failed(whole.output, { unreached: true }) });
  }
  return results;
}

/** A subtest's own name may hold slashes. */
function parentOf(name: string, tests: Map<string, Entry>): string {
  let parent = name;
  do parent = parent.slice(0, Math.max(0, parent.lastIndexOf('/')));
  while (!tests.has(parent));
  return parent;
}

function outcomeOf({ state, output }: Entry, subtestFailed: boolean): TestOutcome {
  if (state === 'pass') return { status: 'passed' };
  if (state === 'skip') return { status: 'skipped' };
  if (state !== 'fail') return failed(output || UNFINISHED, { unreached: state === 'pause' || subtestFailed });
  // Go fails a parent with its subtests. It failed on its own account only if it said something itself.
  return subtestFailed && !/^(?: +\S+\.go:\d+:|panic: )/m.test(output) ? { status: 'passed' } : failed(output);
}
