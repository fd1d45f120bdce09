import path from 'node:path';
import picomatch from 'picomatch';
import { isTestPath } from '../files.ts';
import type { ImportGraph } from './imports.ts';
import { type Invocation, invocationsOf, RUNNERS, type Runner } from './invocation.ts';
import { dependenciesOf, isUnder, ownerOf, rootOf, type Unit } from './units.ts';

/** A file that a runner can be given. */
export interface TestFile {
  /** From its repository. */
  file: string;
  /** The package from whose folder it is run. */
  host: Unit;
  invocation: Invocation;
}

const SCRIPT = /(?<!\.(d|test-d|tst))\.[cm]?[jt]sx?$/;
const NOT_RUN =
  /(^|\/)(_*(fixtures?|mocks?|snapshots?)_*|tap-snapshots|node_modules|test-d|testdata|bench(marks?)?)\/|(^|\/)bench(mark)?\./;
const HELPER = /(^|\/)_*(helpers?|support|setup|common|utils?)[./]/;
const NAMED_AS_TEST = /(^|[./_-])(test|spec)\.\w+$|(^|\/)test-[^/]*$/;
const DECLARES_TESTS =
  /(?<![.\w])(describe|it|test|suite)(\.\w+)*\s*[(`]|\b(t|tap|lab|QUnit)\.(test|plan)\s*\(|Tester\w*\.run\(/;
const LIBRARIES = new Map<string, Runner>([
  ['node:test', 'node'],
  ['vitest', 'vitest'],
  ['tap', 'tap'],
  ['tape', 'tape'],
  ['ava', 'ava'],
  ['uvu', 'uvu'],
  ['brittle', 'brittle'],
  ['@jest/globals', 'jest'],
]);

export function isNamedAsTest(file: string): boolean {
  // tools/create-test.js writes a test, and is none.
  if (/^(tools|scripts|bin)\//.test(file)) return false;
  return /(^|\/)test[-_][^/]*\.[cm]?[jt]sx?$|[-_](test|spec)\.[cm]?[jt]sx?$/.test(file);
}

/** Every test file of one repository's involved packages. `all` also has those that are not involved. */
export function testFilesOf(involved: readonly Unit[], all: readonly Unit[], graph: ImportGraph): TestFile[] {
  const [first] = involved;
  if (!first) return [];
  const { head } = first.repo;
  const invocations = new Map(involved.map((unit) => [unit, invocationsOf(unit)]));
  const hosts = involved.filter((unit) => invocations.get(unit)?.length);
  const scripts = head.files.filter((file) => SCRIPT.test(file) && !NOT_RUN.test(file));
  // Where the source is JavaScript, TypeScript in a folder of types only tests the declarations.
  const hasTypeScript = scripts.some((file) => /\.[cm]?tsx?$/.test(file) && !isTestPath(file));
  const isTypeTest = (file: string): boolean => !hasTypeScript && /(^|\/)(types?|typings)\/.*\.[cm]?ts$/.test(file);
  const candidates = scripts.filter(
    (file) => (isTestPath(file) || isNamedAsTest(file)) && !isTypeTest(file) && !onlyGathers(head.text(file) ?? ''),
  );
  const loadedByOthers = new Set(candidates.flatMap((file) => graph.of(file).files));
  const hooks = first.repo.isClient ? candidates.filter((file) => hasOnlyRootHooks(head.text(file) ?? '')) : [];
  return candidates.flatMap((file) => {
    const owner = ownerOf(all, file);
    if (!owner || !involved.includes(owner)) return [];
    const host = ownerOf(hosts, file) ?? owner;
    const own = invocations.get(host) ?? [];
    const named = own.find(({ patterns }) => patterns.some((pattern) => names(pattern, relativeTo(host, file))));
    const usesLibrary = graph.of(file).packages.some((name) => LIBRARIES.has(name));
    const declares = DECLARES_TESTS.test(head.text(file) ?? '') || (usesLibrary && !HELPER.test(file));
    const isEntry = named?.patterns.includes(relativeTo(host, file));
    const isPlain = !loadedByOthers.has(file) && (NAMED_AS_TEST.test(file) || (named && !HELPER.test(file)));
    const runs = isEntry || (declares && (named || !loadedByOthers.has(file))) || isPlain;
    if (!runs) return [];
    const invocation = invocationFor(file, named ? [named] : own, [host, rootOf(host, involved)], graph);
    return [{ file, host, invocation: withRootHooks(invocation, host, hooks) }];
  });
}

/** `brittle -r` writes a file that loads every test file. Each of those runs by itself too. */
function onlyGathers(text: string): boolean {
  return text.includes("import('brittle')") && text.includes('test.pause()') && !/\btest\(/.test(text);
}

function hasOnlyRootHooks(text: string): boolean {
  return /^(before|after)(Each)?\(/m.test(text) && !DECLARES_TESTS.test(text);
}

/** Mocha runs the hooks of every file that it is given around all tests. A client's start its server, or empty it. */
function withRootHooks(invocation: Invocation, host: Unit, hooks: readonly string[]): Invocation {
  const { runner, options, patterns } = invocation;
  const given = hooks
    .map((file) => relativeTo(host, file))
    .filter((file) => patterns.some((each) => names(each, file)));
  return runner === 'mocha' ? { ...invocation, options: [...given, ...options] } : invocation;
}

export function relativeTo(unit: Unit, file: string): string {
  return path.posix.relative(`/${unit.dir}`, `/${file}`);
}

function names(pattern: string, file: string): boolean {
  return pattern === file || isUnder(pattern, file) || picomatch.isMatch(file, pattern);
}

/** What the file imports outranks the scripts, since a project that moves between runners has files for both. */
function invocationFor(
  file: string,
  own: readonly Invocation[],
  units: readonly Unit[],
  graph: ImportGraph,
): Invocation {
  const imported = graph
    .reach(file)
    .filter((each) => isTestPath(each) || each === file)
    .flatMap((each) => graph.of(each).packages.flatMap((name) => LIBRARIES.get(name) ?? []))[0];
  const [first] = own;
  if (imported) {
    const nearest = own.find(({ runner }) => runner === imported) ?? own.find(({ runner }) => runner === 'script');
    return { variables: first?.variables ?? [], options: [], patterns: [], ...nearest, runner: imported };
  }
  const declared = units.flatMap((unit) => [...dependenciesOf(unit).keys()]);
  const installed = [...RUNNERS].find(([name]) => declared.includes(name) || declared.includes(`@hapi/${name}`));
  return first ?? { runner: installed?.[1] ?? 'script', variables: [], options: [], patterns: [] };
}
