import picomatch from 'picomatch';
import { parse } from 'shell-quote';
import { quoteExpanding } from '../../../common/shell-words.ts';
import { BuildError } from '../../shared/ecosystem.ts';
import { type Table, tableAt, textOf } from '../../shared/loose.ts';

/** One step of a package.json script. */
export interface Step {
  text: string;
  words: string[];
}

const STEP = /&&|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\((?:[^()]|\([^()]*\))*\)|(?!&&)[^;\n])+/gs;
const MAX_CALLS = 1000;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const WRAPPER = /^(nyc|c8|istanbul|cross-env|env|npx|dotenv|pnpm|yarn)$/;

/** What running the script would run, with the scripts that it calls, and their pre and post scripts, spelled out. */
export function stepsOf(manifest: Table, name: string): Step[] {
  return expand(manifest, name, [], { calls: 0 });
}

function expand(manifest: Table, name: string, callers: readonly string[], tally: { calls: number }): Step[] {
  if (++tally.calls > MAX_CALLS)
    throw new BuildError(`the script "${callers[0]}" calls others over ${MAX_CALLS} times`);
  const scripts = tableAt(manifest, 'scripts');
  if (!textOf(scripts[name]) || callers.includes(name)) return [];
  const texts = [`pre${name}`, name, `post${name}`].flatMap((each) => splitSteps(textOf(scripts[each]) ?? ''));
  return texts.flatMap((text) => {
    const step = { text, words: wordsOf(text) };
    const called = scriptsCalledBy(step.words, Object.keys(scripts));
    if (!called) return [step];
    const variables = step.words.filter((word) => ASSIGNMENT.test(word));
    const inner = called.flatMap((each) => expand(manifest, each, [...callers, name], tally));
    return inner.map((each) => withVariables(each, variables));
  });
}

function withVariables({ text, words }: Step, variables: readonly string[]): Step {
  return { text: [...variables.map(assignment), text].join(' '), words: [...variables, ...words] };
}

/** A NAME=VALUE word, as shell. */
export function assignment(word: string): string {
  return word.replace(/=(.*)/s, (_, value: string) => `=${quoteExpanding(value)}`);
}

function splitSteps(script: string): string[] {
  // Loops and conditions have semicolons of their own.
  if (/(^|[;&]\s*)(if|for|while|case)\s/.test(script)) return [script];
  return (script.match(STEP) ?? []).map((text) => text.trim()).filter((text) => text !== '' && text !== '&&');
}

function wordsOf(text: string): string[] {
  try {
    const entries = parse(text, (variable) => `$${variable}`);
    return entries.flatMap((entry) =>
      typeof entry === 'string' ? [entry] : 'pattern' in entry ? [entry.pattern] : [],
    );
  } catch {
    return text.split(/\s+/);
  }
}

/** The index of the first word that `wanted` accepts, if the step runs it: directly, or through a wrapper such as nyc. */
export function programIndex(words: readonly string[], wanted: (program: string) => boolean): number {
  const first = words.findIndex((word) => !ASSIGNMENT.test(word));
  const isWrapped = WRAPPER.test(programName(words[first]));
  return words.findIndex(
    (word, index) => (index === first || (isWrapped && index > first)) && wanted(programName(word)),
  );
}

export function programName(word = ''): string {
  return word.replace(/^.*\//, '').replace(/^_|\.[cm]?js$/g, '');
}

/** The NAME=VALUE words before the program at `index`. */
export function variablesBefore(words: readonly string[], index: number): string[] {
  return words.slice(0, index).filter((word) => ASSIGNMENT.test(word));
}

const CALLER = /^(npm|pnpm|yarn|run-[sp]|npm-run-all2?)$/;

function scriptsCalledBy(words: readonly string[], names: readonly string[]): string[] | undefined {
  const index = programIndex(words, (program) => CALLER.test(program));
  if (index < 0) return undefined;
  const rest = words.slice(index + 1);
  const operands = rest.filter((word) => !word.startsWith('-'));
  if (/^(run-|npm-run)/.test(words[index] ?? '')) {
    const matching = (glob: string): string[] => {
      const matches = picomatch(glob.replaceAll(':', '/'));
      return names.filter((name) => matches(name.replaceAll(':', '/')));
    };
    return operands.filter(Boolean).flatMap(matching);
  }
  // With other flags it is about workspaces, or passes arguments on.
  if (rest.some((word) => /^-(?!s$|-silent$|-if-present$)/.test(word))) return undefined;
  const [name, ...others] = /^run(-script)?$/.test(operands[0] ?? '') ? operands.slice(1) : operands;
  return name !== undefined && names.includes(name) && others.length === 0 ? [name] : undefined;
}
