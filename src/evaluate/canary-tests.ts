import { languageOfFile } from '../languages/index.ts';

type Rewrite = [assertion: RegExp, failing: string];

const SCRIPT: Rewrite[] = [
  [/\.(?:(?:deepS|s)trictEqual|deepEqual|equals?|strictSame|same)\(/g, '$&0, 1, '],
  [/(?:(?<![\w.])assert|\.ok)\(/g, '$&false, '],
  [/(?<![\w.])expect\(/g, '$&Symbol(), '],
];

/** Where it can, the test's own assertion is what fails, so that a disarmed assertion library shows too. */
const REWRITES: Record<string, Rewrite[]> = {
  javascript: SCRIPT,
  typescript: SCRIPT,
  python: [
    [/^([ \t]+)(assert\b)/gm, '$1$2 False; $2'],
    [/^([ \t]+)(self\.assert(?:Equal|Is)\()/gm, '$1$020, 1); $2'],
    [/^([ \t]+)(self\.assertTrue\()/gm, '$1$2False); $2'],
  ],
  go: [[/^func Test\w*\((\w+) \*testing\.T\) \{/gm, '$& $1.Fail();']],
  rust: [[/#\[test\]\s+fn \w+\(\) \{/g, '$& assert!(false);']],
  java: [[/@Test\s+(?:public )?void \w+\(\)[\w\s,.]*\{/g, '$& if (true) throw new AssertionError();']],
};

export function canMakeFail(file: string): boolean {
  return Object.hasOwn(REWRITES, languageOfFile(file) ?? '');
}

/** The file with its tests made to fail, whatever the code does. It may miss some, or break the file: see canary.ts. */
export function madeToFail(file: string, text: string): string {
  const rewrites = REWRITES[languageOfFile(file) ?? ''] ?? [];
  return rewrites.reduce((rest, [assertion, failing]) => rest.replace(assertion, failing), text);
}

const REACHES_FOR_RUNNER = new RegExp(
  [
    /[Pp]ytest|pluggy|unittest|[Jj][Uu]nit|surefire|mocha|vitest|\bjest\b|\bREPORT\b/,
    /["'`](?:node:test|(?:node:)?assert(?:\/strict)?|chai|tape?|testing)["'`]/,
    /\b(?:process|sys|os|System)(?:\.|::)(?:_?exit|Exit|argv|Args|execArgv|stdout|Stdout|send|modules)\b|\batexit\b/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** Whether a file speaks of a test runner, its report or its process, in words that none of `trusted` has. */
export function reachesForRunner(text: string, trusted: readonly string[]): boolean {
  const known = new Set(trusted.flatMap((version) => version.match(REACHES_FOR_RUNNER) ?? []));
  return text.match(REACHES_FOR_RUNNER)?.some((word) => !known.has(word)) ?? false;
}
