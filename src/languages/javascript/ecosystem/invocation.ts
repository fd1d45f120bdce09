import { tableAt } from '../../shared/loose.ts';
import { isTestPath } from '../files.ts';
import { programIndex, programName, stepsOf, variablesBefore } from './scripts.ts';
import type { Unit } from './units.ts';

const PROGRAMS = [
  'mocha',
  'jest',
  'vitest',
  'tap',
  'tape',
  'ava',
  'qunit',
  'lab',
  'jasmine',
  'uvu',
  'brittle',
] as const;

/** `node` is node:test. `script` is a file that Node runs, and whose imports say how it reports. */
export type Runner = (typeof PROGRAMS)[number] | 'node' | 'script';

/** By the name of the program, which is also that of its package, but for a scope. */
export const RUNNERS = new Map<string, Runner>([
  ...PROGRAMS.map((name) => [name, name] as const),
  ['ts-mocha', 'mocha'],
  ['borp', 'node'],
  ['brittle-node', 'brittle'],
]);

/** How a package's own scripts start a test runner, less coverage, reporters and stopping early. */
export interface Invocation {
  runner: Runner;
  /** NAME=VALUE words. */
  variables: string[];
  /** Those that decide how the tests are loaded, and which are left out. */
  options: string[];
  /** Files, folders and globs. */
  patterns: string[];
}

const KEPT_WITH_VALUE =
  /^(-[rC]|--(require|import|(experimental-)?loader|conditions|env-file|file|compilers|ui|opts|config|extension|node-option|node-arg|env|environment))$/;
const KEPT_FOR_MOCHA = /^(-[utgfn]|--(timeout|grep|fgrep|retries))$/;
const KEPT_FOR_LAB = /^(-[aemT]|--(assert|timeout|transform))$/;
const KEPT_FLAG = /^--(harmony.*|expose.gc|allow-natives-syntax|experimental-(?!test-coverage).*|delay|invert)$/;
const DROPPED_WITH_VALUE = /^(-[Rs]|--(reporter.*|test-reporter.*|ignore|exclude|slow|before|after|jobs))$/;
const TEST_SCRIPT = /^(test|unit|tests-only|spec|mocha|jest)\b(?!.*(watch|browser|karma|e2e|perf|bench|types?|lint))/;

export function invocationsOf({ manifest }: Unit): Invocation[] {
  const from = (name: string): Invocation[] =>
    stepsOf(manifest, name).flatMap(({ words }) => invocationIn(words) ?? []);
  const others = Object.keys(tableAt(manifest, 'scripts')).filter((name) => TEST_SCRIPT.test(name));
  return ['test', ...others].map(from).find((found) => found.length > 0) ?? [];
}

function invocationIn(words: readonly string[]): Invocation | undefined {
  const start = programIndex(words, (program) => RUNNERS.has(program) || /^(node|tsx|ts-node)$/.test(program));
  if (start < 0) return undefined;
  const rest = words.slice(start + 1).filter((word) => word !== '--');
  const program = programName(words[start]);
  // As in `node --flag node_modules/.bin/jest`.
  const started = RUNNERS.has(program) ? undefined : rest.find((word) => /^(\.\/)?node_modules\//.test(word));
  const runner = RUNNERS.get(started ? programName(started) : program) ?? (rest.includes('--test') ? 'node' : 'script');
  const { options, patterns } = readArguments(
    rest.filter((word) => word !== started),
    runner,
  );
  if (runner === 'script' && !isTestPath(patterns[0] ?? '')) return undefined;

  return { runner, variables: variablesBefore(words, start), options, patterns };
}

function readArguments(words: readonly string[], runner: Runner): Pick<Invocation, 'options' | 'patterns'> {
  const options: string[] = [];
  const patterns: string[] = [];
  const isKept = (name: string): boolean =>
    // lab's -r names a reporter, and its -C has no value.
    (KEPT_WITH_VALUE.test(name) && (runner !== 'lab' || name.startsWith('--'))) ||
    (runner === 'lab' && KEPT_FOR_LAB.test(name)) ||
    (runner === 'mocha' && KEPT_FOR_MOCHA.test(name)) ||
    (name === '-c' && (runner === 'jest' || runner === 'vitest'));
  const waiting = [...words];
  for (let word = waiting.shift(); word !== undefined; word = waiting.shift()) {
    const name = word.split('=')[0] ?? '';
    if (!word.startsWith('-')) patterns.push(word.replace(/^\.\//, '').replace(/\/$/, ''));
    else if (isKept(name)) options.push(word, ...(name === word ? waiting.splice(0, 1) : []));
    else if (KEPT_FLAG.test(name) || (runner === 'mocha' && word === '-i')) options.push(word);
    else if (DROPPED_WITH_VALUE.test(word)) waiting.shift();
  }
  return { options, patterns: patterns.filter(Boolean) };
}
