import { messageOf } from '../instance/errors.ts';
import { EXPECTED_FAILURE, type TestOutcome } from '../instance/evaluation.ts';
import { SCRIPT } from './ids.ts';
import { neverRan } from './node-outcome.ts';
import type { ReportContext } from './report.ts';
import { CUT_SHORT, failed, type Reading, type ReportFile, type TestResult, unreadable } from './result.ts';
import { parseXml, type XmlElement } from './xml.ts';

const NOT_RUN = new Set(['skipped', 'skip', 'notrun', 'disabled', 'suppressed', 'ignored', 'pending']);
const FAILED = new Set(['failed', 'fail', 'failure', 'error']);
/** What pytest and Surefire say of a test whose body they never called. */
const BEFORE_THE_BODY = /^(?:collection (?:failure|skipped)|failed on setup with )/;
/** The class that node:test gives a test. Since Node 24, one inside a group gets the group's name. */
const NODE_CLASS = 'test';
const JVM_CLASS = /^(?:[\w$]+\.)*[A-Z][\w$]*$/;
/** What tells a test that chose to be skipped from an attempt that failed. */
const CHOSEN_SKIP = /Skip\w*Exception|Assumption|TestAborted|^(?:pytest\.\w+|skipped|todo)$/m;

/** JUnit XML, as pytest, Surefire, CTest, node:test and many others write it. */
export function readJunit({ text }: ReportFile, context: ReportContext): Reading {
  if (!/<testsuites?[\s/>]/.test(text)) return unreadable('this is not a JUnit XML report');
  const complete = isComplete(text);
  try {
    const elements = parseXml(complete ? text : finishedPart(text));
    const results = elements.flatMap((element) => resultsOf(element, [], context));
    return { readable: complete || results.length > 0, results, problem: complete ? undefined : CUT_SHORT };
  } catch (error) {
    return unreadable(`this is not valid XML (${messageOf(error)})`);
  }
}

function isComplete(text: string): boolean {
  const root = /<(testsuites?)[\s/>]/.exec(text)?.[1];
  const tags = markup(text).filter(({ name }) => name === root || name === 'testcase');
  return tags.length > 0 && tags.reduce((depth, { change }) => depth + change, 0) === 0;
}

/** Up to the end of the last whole test. One that is cut before its `<failure>` would read as passed. */
function finishedPart(text: string): string {
  return text.slice(0, markup(text).findLast(({ name, change }) => name === 'testcase' && change <= 0)?.end ?? 0);
}

/** The tags outside comments and CDATA, with what each does to the depth. */
function markup(text: string): { name: string; change: number; end: number }[] {
  const pattern =
    /<!\[CDATA\[.*?(?:\]\]>|$)|<!--.*?(?:-->|$)|<(\/?)(test\w+)(?:\s(?:"[^"<]*"|'[^'<]*'|[^"'<>])*|\/)?>/gs;
  return [...text.matchAll(pattern)].flatMap(({ 0: tag, 1: closing, 2: name, index }) =>
    name ? { name, change: closing ? -1 : Number(!tag.endsWith('/>')), end: index + tag.length } : [],
  );
}

function resultsOf(element: XmlElement, suites: XmlElement[], context: ReportContext): TestResult[] {
  if (element.tag !== 'testcase') {
    const inside = element.tag === 'testsuite' ? [...suites, element] : suites;
    return withoutRetried(element.children).flatMap((child) => resultsOf(child, inside, context));
  }
  // pytest leaves a nameless entry for the test that it was interrupted in.
  if (element.attributes.name === undefined) return [];
  const identity = identityOf(element, suites, context);
  const outcome = outcomeOf(element);
  const unreached = outcome.status === 'failed' && identity.names.length === 0;
  return [{ ...identity, ...outcome, ...(unreached && { unreached }) }];
}

/** TestNG reports each attempt that it will repeat as skipped, with the failure's words. The last attempt counts. */
function withoutRetried(elements: XmlElement[]): XmlElement[] {
  const keyOf = ({ attributes: { classname, name } }: XmlElement): string => `${classname}\n${name}`;
  const last = new Map(elements.map((element) => [keyOf(element), element]));
  const isAttempt = (test: XmlElement): boolean => {
    const skip = test.children.find(({ tag }) => tag === 'skipped');
    const words = skip ? describe(skip).trim() : '';
    const hasFailed = words !== '' && !CHOSEN_SKIP.test(`${skip?.attributes.type}\n${words}`);
    return hasFailed && JVM_CLASS.test(test.attributes.classname ?? '') && outcomeOf(test).status === 'skipped';
  };
  return elements.filter((element) => last.get(keyOf(element)) === element || !isAttempt(element));
}

/**
 * The class comes before the file, since pytest's `file` is where the function was written: for an inherited or
 * decorated test, that can change with a patch.
 */
function identityOf(
  test: XmlElement,
  suites: XmlElement[],
  context: ReportContext,
): Pick<TestResult, 'file' | 'names'> {
  const { name = '', classname, file, status } = test.attributes;
  const groups = suites.flatMap((suite) => suite.attributes.name || []);
  const [fault] = test.children.filter(({ tag }) => tag === 'error' || tag === 'skipped');
  if (!classname && fault?.attributes.message?.startsWith('collection ')) return { file: file ?? name, names: [] };
  const fromNode = classname === NODE_CLASS || (file?.startsWith('/') && classname === groups.join('.'));
  if (fromNode && groups[0] !== 'pytest') {
    const wholeFile = groups.length === 0 && (name.startsWith(`${context.workspace}/`) || SCRIPT.test(name));
    return wholeFile ? { file: name, names: [] } : { file, names: [...groups, name] };
  }
  // Surefire names a class's own failure after the class. pytest's test_x in test_x.py is a test like any other.
  const wholeClass = name === '' || (name === classname && groups[0] !== 'pytest');
  // CTest, which states a status, and jest-junit have no classes, and repeat the test's name.
  if (wholeClass && name !== '' && (status !== undefined || !JVM_CLASS.test(name))) return { names: [name] };
  if (classname) return { file: classname, names: wholeClass ? [] : [name] };
  return file ? { file, names: name ? [name] : [] } : { file: groups[0], names: [...groups.slice(1), name] };
}

function outcomeOf({ attributes, children }: XmlElement): TestOutcome {
  const skip = children.find(({ tag }) => tag === 'skipped');
  const faults = children.filter(({ tag }) => tag === 'failure' || tag === 'error');
  const stated = [attributes.status, attributes.result].map((word) => word?.toLowerCase() ?? '');
  if (faults.length > 0 && skip?.attributes.type !== 'todo') {
    // CTest says what went wrong only in the test's output.
    const message = faults.map(describe).join('\n').trim() || children.find(({ tag }) => tag === 'system-out')?.text;
    return failed(message, { unreached: faults.every(cameBeforeTheBody) });
  }
  if (skip?.attributes.type === 'pytest.xfail') return { status: 'skipped', message: EXPECTED_FAILURE };
  // CTest could not start it, unless the test itself asked to be skipped.
  if (skip && stated.includes('notrun') && !describe(skip).startsWith('SKIP_')) {
    return { status: 'skipped', message: describe(skip), unreached: true };
  }
  if (skip) return { status: 'skipped', ...(cameBeforeTheBody(skip) && { unreached: true }) };
  if (stated.some((word) => FAILED.has(word))) return failed(undefined);
  return { status: stated.some((word) => NOT_RUN.has(word)) ? 'skipped' : 'passed' };
}

function cameBeforeTheBody({ attributes: { message = '', type } }: XmlElement): boolean {
  return BEFORE_THE_BODY.test(message) || neverRan(type, message);
}

function describe({ attributes: { message = '' }, text }: XmlElement): string {
  return text.includes(message) ? text : `${message}\n${text}`;
}
