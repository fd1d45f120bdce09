import { isBuiltIn } from '../../classify/spelling.ts';
import { mentions } from '../../common/text.ts';
import { languageOfFile } from '../../languages/index.ts';
import type { Outline } from '../../languages/shared/facts.ts';
import { looksLikeCode } from '../wording.ts';
import type { Given, Reliance, Source } from './source.ts';

/** How a name is offered by the reference, or asked for by a test. */
interface Mention {
  name: string;
  as: 'top-level' | 'member' | 'key' | 'parameter' | 'read' | 'text';
  line: number;
}

/** The offers that can answer each way of asking. Two sides that merely read the same name owe each other nothing. */
const ANSWERS: Record<Mention['as'], Mention['as'][]> = {
  'top-level': ['top-level'],
  member: ['top-level', 'member', 'key'],
  read: ['top-level', 'member', 'key'],
  key: ['member', 'key', 'parameter', 'read'],
  text: ['top-level', 'member', 'key', 'read'],
  parameter: [],
};

const names = (text: string): Set<string> => new Set(text.split(/\s+/));

/** What a language or its standard library dictates, so that tests and reference share it unprompted. */
const DICTATED: Partial<Record<Mention['as'], Set<string>>> = {
  'top-level': names('default main init'),
  member: names(
    'constructor default new from into fmt next Error String Unwrap ServeHTTP toString toJSON hashCode equals',
  ),
  parameter: names('self args kwargs'),
  read: names('method headers body signal statusCode stdout stderr type value done cause code url env argv'),
  key: names(`method headers body signal cause encoding cwd env stdio shell recursive force timeout type port host hostname
    path statusCode key reverse indent check text capture_output exist_ok parents daemon target args value enumerable
    writable configurable once sep end file stdout stderr length name message default Handler Addr Timeout`),
};
const TEST_LIBRARY =
  /^(assert|chai|jest|vi|sinon|pytest|unittest|require|Assertions|t\.assert)\.|^expect\(|^t\.(equal|same|ok|match|error|throws|plan|end|test|fail|pass|skip)$/;
const IDENTIFIER = /[A-Za-z_]\w*/g;
/** For languages that cannot be parsed: a name after a keyword, a key or column that starts a line, a C function. */
const DECLARED = new RegExp(
  [
    /\b(?:def|fun|func|function|class|struct|enum|module|define|table|column|view|add|export)\s+(?=(?:self\.|if not exists\s+)?(\w+))/,
    /^\s*"?(\w+)"?\s*(?:[:=]|\(\)|\s(?:text|int|bigint|bool|varchar|numeric|timestamp|real|uuid|json))/,
    /^\w[\w\s*]*[\s*](\w+)\(/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

function offersOf({ outline, lines }: Source, fragments: boolean): Mention[] {
  if (!outline) {
    return lines.flatMap((text, index) =>
      [...text.matchAll(DECLARED)].flatMap((match) =>
        (['top-level', 'member'] as const).map((as) => ({
          name: match.slice(1).find(Boolean) ?? '',
          as,
          line: index + 1,
        })),
      ),
    );
  }
  const defined = outline.definitions.flatMap(({ name, owner, serialName, parameters = [], line }): Mention[] => [
    { name, as: owner ? 'member' : 'top-level', line },
    ...(serialName ? [{ name: serialName, as: 'key', line } as const] : []),
    ...parameters.map((parameter): Mention => ({ name: parameter.name, as: 'parameter', line })),
  ]);
  // Without the rest of the base, a key or a member may well be an old one.
  if (fragments) return defined;
  return [
    ...defined,
    ...outline.exports.map((name): Mention => ({ name, as: 'top-level', line: 1 })),
    ...outline.fields.map(
      ({ name, access, line }): Mention => ({ name, as: access === 'write' ? 'key' : 'read', line }),
    ),
    ...outline.uses.flatMap(({ name, receiver, call, line }): Mention[] =>
      receiver && !call ? [{ name, as: 'read', line }] : [],
    ),
  ];
}

function usesIn({ file, lines }: Source, outline: Outline): Mention[] {
  // Elsewhere a test shares a package with the code, and needs no import to call it.
  const needsImports =
    /script|python/.test(languageOfFile(file) ?? '') && !outline.imports.some(({ name }) => name === '*');
  const own = new Set(outline.definitions.map(({ name }) => name));
  return outline.uses.flatMap(({ name, receiver, call, line }): Mention[] => {
    if (receiver) return TEST_LIBRARY.test(`${receiver}.${name}`) ? [] : [{ name, as: 'member', line }];
    if (needsImports || own.has(name)) return [];
    // Inside a Rust macro, calls and members are plain tokens.
    const text = lines[line - 1] ?? '';
    if (text.includes(`.${name}`) || text.includes(`::${name}`)) return [{ name, as: 'member', line }];
    if (mentions(text, `${name}:`)) return [{ name, as: 'key', line }];
    return call || text.includes(`${name}(`) || /^[A-Z]/.test(name) ? [{ name, as: 'top-level', line }] : [];
  });
}

function asksOf(test: Source): Mention[] {
  const { outline, lines, literals } = test;
  const inText = (text: string, line: number): Mention[] => [
    ...(text.match(IDENTIFIER) ?? []).filter(looksLikeCode).map((name): Mention => ({ name, as: 'text', line })),
    ...[...text.matchAll(/(?<![\w-])--([a-z][\w-]+)/g)].map(([, name = '']): Mention => ({ name, as: 'text', line })),
  ];
  if (!outline) return lines.flatMap((text, index) => inText(text, index + 1));
  return [
    ...outline.imports.flatMap(({ name, line }): Mention[] => (name ? [{ name, as: 'top-level', line }] : [])),
    ...usesIn(test, outline),
    ...outline.fields.map(
      ({ name, access, line }): Mention => ({ name, as: access === 'write' ? 'key' : 'read', line }),
    ),
    ...literals.flatMap(({ text, line }) => inText(text, line)),
  ];
}

function isDictated({ name, as }: Mention): boolean {
  if (name.length < 2 || !/[a-z]/i.test(name) || /^__\w+__$/.test(name)) return true;
  return Boolean(DICTATED[as]?.has(name)) || (as === 'read' && isBuiltIn(name));
}

/** A word of the task that differs from the name only in case or separators. */
function nearSpelling(name: string, task: string): string | undefined {
  const bare = (word: string): string => word.toLowerCase().replace(/[-_]/g, '');
  return task.match(/[\w-]+/g)?.find((word) => bare(word) === bare(name));
}

/** Functions, types, members, keys and options. */
export function unstatedNames(reference: readonly Source[], tests: readonly Source[], given: Given): Reliance[] {
  const offers = new Map<string, Source>();
  for (const source of reference) {
    for (const offer of offersOf(source, given.fragments)) {
      const key = `${offer.as} ${offer.name}`;
      if (!isDictated(offer) && !offers.has(key)) offers.set(key, source);
    }
  }
  const reliances = new Map<string, Reliance>();
  for (const test of tests) {
    for (const { name, as, line } of asksOf(test)) {
      const origin = ANSWERS[as].map((way) => offers.get(`${way} ${name}`)).find(Boolean);
      if (origin && !reliances.has(name)) reliances.set(name, { kind: 'name', identifier: name, test, line, origin });
    }
  }
  return [...reliances.values()]
    .filter(({ identifier }) => !mentions(given.task, identifier) && !mentions(given.base, identifier))
    .map((reliance) => ({ ...reliance, nearly: nearSpelling(reliance.identifier, given.task) }));
}
