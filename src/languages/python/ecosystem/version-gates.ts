import path from 'node:path/posix';
import { satisfies } from '@renovatebot/pep440';
import { groupBy, sum } from '../../../common/collections.ts';
import { remember } from '../../../common/memory.ts';
import type { RepoChange, Snapshot } from '../../shared/ecosystem.ts';

/** Whether a test runs on this minor version of Python 3. */
type Gate = (minor: number) => boolean;

/** The modules that not every Python has. */
const STANDARD_MODULES: [range: string, modules: string][] = [
  ['>=3.7', 'contextvars dataclasses importlib.resources'],
  ['>=3.8', 'importlib.metadata multiprocessing.shared_memory'],
  ['>=3.9', 'graphlib zoneinfo'],
  ['>=3.11', 'tomllib wsgiref.types'],
  ['>=3.14', 'annotationlib compression compression.zstd concurrent.interpreters string.templatelib'],
  ['<3.12', 'asynchat asyncore distutils imp smtpd'],
  ['<3.13', 'aifc audioop cgi cgitb crypt imghdr lib2to3 nntplib pipes sndhdr telnetlib uu xdrlib'],
];

const IMPORT = /\bimportorskip\(\s*['"]([\w.]+)|^(?:import|from) ([\w.]+)/gm;
const COMPARISON = String.raw`(?:sys\.)?version_info(?<cut>\[0?:2\])? *(?<operator>[<>]=?|[=!]=) *\(3, *(?<bound>\d+(?:, *\d+)?)[^()]*\)`;
const CONDITION = String.raw`(?<not>not +)?\(?${COMPARISON}`;
const SKIPS = [
  new RegExp(String.raw`\bskip(?:[iI]f|(?<unless>Unless))\(\s*(?:condition=)?['"]?${CONDITION}(?!\)? +and\b)`, 'g'),
  new RegExp(String.raw`\bif +${CONDITION}\)?:\s+(?:pytest\.skip|self\.skipTest|raise [\w.]*SkipTest)\b`, 'g'),
];
const CONSTANT = new RegExp(String.raw`^(\w+) *= *(${COMPARISON})`, 'gm');

/** The versions in their order, but those first on which fewest listed tests would be skipped. Targets count most. */
export function byListedTests(minors: readonly number[], repos: readonly RepoChange[]): number[] {
  const tests = repos.flatMap(({ listed = [], head }) =>
    listed.map(({ files, title, isTarget }) => ({
      gates: files.flatMap((file) => (file.endsWith('.py') ? gatesIn(codeRunBy(title, file, head)) : [])),
      weight: isTarget ? listed.length : 1,
    })),
  );
  const loss = (minor: number): number =>
    sum(tests.map(({ gates, weight }) => (gates.every((runs) => runs(minor)) ? 0 : weight)));
  return minors.toSorted((a, b) => loss(a) - loss(b));
}

function gatesIn(code: string): Gate[] {
  const imported = [...code.matchAll(IMPORT)].map(([, optional, plain]) => optional ?? plain);
  const ranges = STANDARD_MODULES.filter(([, modules]) => modules.split(' ').some((name) => imported.includes(name)));
  const skips = SKIPS.flatMap((pattern) => [...code.matchAll(pattern)]).map(({ groups = {} }): Gate => {
    const { cut, operator, bound = '', not, unless } = groups;
    const holds = (minor: number): boolean =>
      satisfies(cut ? `3.${minor}` : `3.${minor}.99`, `${operator}3.${bound.replace(/, */, '.')}`);
    return (minor) => (holds(minor) !== Boolean(not)) === Boolean(unless);
  });
  return [
    ...ranges.map(
      ([range]): Gate =>
        (minor) =>
          satisfies(`3.${minor}`, range),
    ),
    ...skips,
  ];
}

interface Statement {
  /** What it defines, if it takes effect only where that name is used. */
  name: string | undefined;
  text: string;
}

/** The statements that begin at this indentation, each with its decorators. */
function statementsOf(code: string, indent = ''): Statement[] {
  const statements: Statement[] = [];
  let text = '';
  for (const part of code.split(new RegExp(String.raw`^(?=${indent}[\w@])`, 'm'))) {
    text += part;
    if (part.startsWith(`${indent}@`)) continue;
    const [, defined, assigned] =
      /^\s*(?:(?:(?:async +)?def|class) +(\w+)|(\w+) *=(?!.*importorskip))/.exec(part) ?? [];
    const name = defined ?? assigned;
    const isAutomatic = /^(pytestmark|set_?up\w*)$/i.test(name ?? '') || /autouse *= *True/.test(text);
    statements.push({ name: isAutomatic ? undefined : name, text });
    text = '';
  }
  return statements;
}

/** Those of a test file and of the conftest.py files above it, with constants such as PY311 spelled out. */
function statementsAround(file: string, head: Snapshot): Statement[] {
  const folders = file.split('/').map((_, depth, parts) => parts.slice(0, depth).join('/'));
  const files = [...folders.map((folder) => path.join(folder, 'conftest.py')), file];
  // The marks of one parameter say nothing of the others.
  const code = files.map((each) => head.text(each)?.replace(/^[ \t]*#.*|\bmarks *=.*/gm, '') ?? '').join('\n');
  const constants = new Map([...code.matchAll(CONSTANT)].map(([, name, comparison]) => [name, comparison]));
  return statementsOf(code.replace(/(?<!^)\b\w+/gm, (word) => constants.get(word) ?? word));
}

/** What runs for a test: the module's own statements, the test, and the fixtures, marks and helpers that they name. */
function codeRunBy(title: string, file: string, head: Snapshot): string {
  const own: string[] = title.replace(/\[.*/s, '').match(/\w+/g) ?? [];
  const statements = remember(head, `statements of ${file}`, () => statementsAround(file, head));
  const isTest = (name: string | undefined): boolean => /^test/i.test(name ?? '');
  const names = new Set([undefined, ...(own.length > 0 ? own : statements.map(({ name }) => name).filter(isTest))]);
  const withoutOtherTests = (text: string): string => {
    const members = statementsOf(text, /^class .*?^([ \t]+)\S/ms.exec(text)?.[1]);
    if (!members.some(({ name }) => isTest(name) && own.includes(name ?? ''))) return text;
    return members
      .map((member) => (isTest(member.name) && !own.includes(member.name ?? '') ? '' : member.text))
      .join('');
  };
  const byName = remember(statements, 'by name', () => groupBy(statements, ({ name }) => name));
  const texts: string[] = [];
  // A set's iterator also visits what is added on the way.
  for (const name of names) {
    for (const statement of byName.get(name) ?? []) {
      const text = withoutOtherTests(statement.text);
      texts.push(text);
      for (const word of text.match(/\w+/g) ?? []) if (!isTest(word)) names.add(word);
    }
  }
  return texts.join('\n');
}
