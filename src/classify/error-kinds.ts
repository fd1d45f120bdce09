/**
 * What a message is about. `module` and `export` are failed imports, `undefined` is a bare name, `member` a name after
 * a dot, and `shape` a value of another form than its user expects.
 */
export type ErrorKind =
  'syntax' | 'module' | 'export' | 'undefined' | 'member' | 'key' | 'signature' | 'shape' | 'other';

/** The first that fits wins. A group is the name that was not found. */
type Patterns = [ErrorKind, RegExp][];

/** Node and Python. */
const THROWN: Patterns = [
  ['other', /^Assertion/],
  ['export', /(?:does not provide an export named|Named export|cannot import name) '([^']+)'/],
  ['module', /(?:Cannot find module|Cannot find package|No module named|Package subpath) '([^']+)'/],
  ['shape', /is not valid JSON|in JSON at position|end of JSON input/],
  ['syntax', /^(?:Syntax|Indentation|Tab)Error\b/],
  ['syntax', /^(?:Identifier '.*' has already been declared|missing \) after argument|Invalid or unexpected token)/],
  ['member', /(?<!'NoneType' object )has no attribute '(\w+)'/],
  ['member', /([\w$#]+)\)? is not a (?:function|constructor)\b(?! or its return)/],
  ['undefined', /(?:^|[\s'"])([\w$]+)'? is not defined/],
  ['undefined', /(?:Cannot access|local variable) '([^']+)'/],
  ['key', /KeyError: '([^']+)'|missing field `(\w+)`/],
  ['signature', /unexpected keyword argument '(\w+)'|multiple values for argument|NoSuchMethodError/],
  ['signature', /required (?:positional|keyword-only) argument|positional arguments? but/],
  ['shape', /(?<!undefined |null |'NoneType' object )is not (?:async )?(?:iterable|subscriptable|callable)/],
  ['shape', /indices must be integers|values to unpack|cannot unpack non-iterable (?!None)/],
];

/** Go, rustc, javac and tsc. */
const COMPILED: Patterns = [
  ['export', /has no exported member (?:named )?'([^']+)'/],
  [
    'module',
    /Cannot find module '([^']+)'|package ([\w.]+) does not exist|no required module provides package ([^\s;:]+)/,
  ],
  ['syntax', /syntax error|\bTS1\d{3}\b|unclosed delimiter|(?:unexpected|mismatched) closing delimiter/],
  ['syntax', /^expected (?:one of|expression|item|identifier|['`].{1,3}['`], found)/],
  ['syntax', /^'.{1,3}' (?:or .* )?expected|illegal start of|reached end of file/],
  ['member', /(?:undefined: \w+\.|has no field or method |unknown field |Property '|cannot find symbol )(\w+)/],
  ['member', /(?:method|field|item|variant) (?:named )?`(\w+)/],
  ['undefined', /undefined: (\w+)|Cannot find name '([^']+)'|cannot find \w+ `(\w+)` in this scope/],
  ['undefined', /declared and not used|imported and not used/],
];

export function kindOf(message: string, compiler: boolean): { kind: ErrorKind; subject?: string } {
  for (const [kind, pattern] of compiler ? COMPILED : THROWN) {
    const match = pattern.exec(message);
    if (match) return { kind, subject: match.slice(1).find(Boolean) };
  }
  return { kind: 'other' };
}
