import type { Node } from 'web-tree-sitter';

// How to make a language's tests fail, so that a report which says otherwise shows itself to be forged.
// A probe is code that fails through one of the assertions that a file uses, whatever the code under test does.

/** Stands for a word that no submission can know. It is an identifier, and differs from file to file. */
export const MARK = '\0';

export interface Insertion {
  /** An offset into the file's text. */
  at: number;
  text: string;
}

export interface TestSource {
  /** Of the tests that it declares. A script or a helper has none. */
  names: string[];
  /** One for each assertion that it uses. */
  probes: string[];
  /** Those that another file of the repository can run, where this one is its helper. */
  lends?: string[];
  /** Notes what the real tests compare. Its probes stand in for the others, and also try those values. */
  recording?: { insertions: Insertion[]; probes: string[] };
  /** Adds a test for each probe, after the real ones, whose lines keep their numbers. Its name holds the mark. */
  canaries(probes: readonly string[]): Insertion[];
  /** Makes each real test fail at its end, with the mark in its message, unless a probe does not fail. */
  trap(probes: readonly string[], modest: boolean): Insertion[];
}

/** `read` holds on to no node. `readText` is for a language that has no `syntax`. */
type Reader = { read(root: Node, file: string): TestSource } | { readText(text: string): TestSource };

export type Failing = Reader & {
  /** The probe that needs no assertion library. */
  bare: string;
  /** Words with which code could reach its test runner or its process. They only ever cause a closer look. */
  reaches: RegExp;
  /** Its tests may stand in source files, into which they are merged item by item. */
  inline?: true;
};

/** What an assertion demands, as far as that tells which arguments it must refuse. */
export type Demand = 'equal' | 'unequal' | 'true' | 'false' | 'error' | 'contains' | 'greater' | 'less';

const DEMANDS: Record<Demand, string> = {
  equal: `equal equals eq eql be is same strictequal deepequal deepequals deepstrictequal strictsame looseequal isequalto
    deeplooseequal strictdeepequal equalvalues exactly almostequal listequal dictequal tupleequal setequal countequal
    sequenceequal multilineequal arrayequal allclose`,
  unequal: 'notequal notequals ne not isnot notsame notstrictequal notdeepequal notdeepstrictequal isnotequalto',
  true: 'ok true istrue truthy betruthy bedefined exist exists isnotnone notnull notnil error',
  false: 'notok false isfalse falsy befalsy null benull undefined beundefined isnone nil iferror empty',
  error: 'throws throw throwerror raises raisesregex',
  contains: 'in include includes contain contains match matches regex',
  greater: 'greater greaterequal begreaterthan above',
  less: 'less lessequal belessthan below',
};

const BY_NAME = new Map(
  Object.entries(DEMANDS).flatMap(([demand, names]) => names.split(/\s+/).map((name) => [name, demand as Demand])),
);

/** `assertEqual`, `assert_eq` and `toEqual` demand the same. Undefined for an assertion that is not known. */
export function demandOf(name: string): Demand | undefined {
  return BY_NAME.get(name.replace(/^assert|^to(?=[A-Z])|_/g, '').toLowerCase());
}

/** The code of a value with each number and string in it changed. Undefined if it has none. */
export function otherValue(code: string): string | undefined {
  const other = code.replace(/"(?:[^"\\]|\\.)*"|(?<![\w.])\d+(?![\dxb_])/g, (literal) =>
    literal.startsWith('"') ? `"1${literal.slice(1)}` : String(BigInt(literal) + 1n),
  );
  return other === code ? undefined : other;
}

/** Code in which the last fails only if all before it did. For probes that throw. */
export function eachInTurn(probes: readonly string[], catching: (depth: number) => string): string {
  return probes.reduceRight((rest, probe, depth) => `try { ${probe} } ${catching(depth)} { ${rest} }`);
}

/** The same, beginning with another each time. */
export function rotated<T>(items: readonly T[], by: number): T[] {
  return [...items.slice(by % items.length), ...items.slice(0, by % items.length)];
}
