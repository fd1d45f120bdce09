import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Node } from 'web-tree-sitter';
import { readTree } from '../src/analysis/parse.ts';
import { allEcosystems, allLanguages } from '../src/languages/index.ts';
import { matches } from '../src/languages/shared/file-rules.ts';

// Outside languages/ and the readers of reports, no source file names a manifest or branches on a language.

// Every command of an instance is shell, so all of Lockstep may know of that.
const languages = allLanguages().filter(({ name }) => name !== 'shell');
const names = new Set([...languages, ...allEcosystems()].map(({ name }) => name));
const extensions = new Set(languages.flatMap((language) => language.extensions));

function isManifest(word: string): boolean {
  const isKnown = allLanguages().some(({ files }) =>
    [files?.manifest, files?.lock, files?.['runner-hook']].some((patterns) => matches(patterns, word)),
  );
  return isKnown && /\w\w/.test(word);
}

/** What an expression can spell: `go\.(mod|sum)` gives `go.mod` and `go.sum`. Classes and anchors part words. */
function spellings(expression: string, depth = 0): string[] {
  const [group, choices = '', optional] = /(?<=[\w.])\((?:\?:)?([\w.|?\\-]*)\)(\?)?/.exec(expression) ?? [];
  if (!group || depth > 6)
    return [
      expression
        .replace(/\\\./g, '.')
        .replace(/\\\w/g, ' ')
        .replace(/(?<=\w)\?/g, ''),
    ];
  const all = [...choices.split('|'), ...(optional ? [''] : [])];
  return all.flatMap((choice) => spellings(expression.replace(group, choice), depth + 1));
}

/** Lockstep is a package too, and a statement that finds its own files may name them. */
function isOfOwnFiles(node: Node): boolean {
  let statement = node;
  while (statement.parent && !/_(statement|declaration)$/.test(statement.type)) statement = statement.parent;
  return /import\.meta\.url|packagePath\(/.test(statement.text);
}

function faultsOfText(node: Node): string[] {
  const text = node.text.replace(/\[[a-z]+\]\?/g, '').replace(/\[([a-z])[a-z]*\]/g, '$1');
  const words = spellings(text).flatMap((each) => each.match(/[\w.-]*\w/g) ?? []);
  const isPattern = node.type === 'regex_pattern' || /^\*?\.\w+$/.test(text);
  return [...new Set(words)].flatMap((word) => {
    if (isManifest(word)) return `names ${word}`;
    return isPattern && extensions.has(/\.(\w+)$/.exec(word)?.[1] ?? '') ? `tells a language by ${word}` : [];
  });
}

const unquoted = (node: Node | null): string => node?.text.replace(/^['"]|['"]$/g, '') ?? '';

/** A name can be a plain word too, as `go` is. So it counts only where something is decided by it. */
function decidesByName(node: Node): boolean {
  const isName = (each: Node): boolean => each.type === 'string' && names.has(unquoted(each));
  const parts = node.namedChildren;
  if (node.type === 'object') return parts.filter((part) => names.has(unquoted(part.firstNamedChild))).length > 1;
  if (node.type === 'array') return parts.length > 0 && parts.every(isName);
  if (node.type === 'arguments')
    return /(languageNamed|\.includes|\.has)$/.test(node.previousSibling?.text ?? '') && parts.some(isName);
  return parts.some(isName) && (node.type !== 'binary_expression' || /^[!=]=/.test(node.child(1)?.text ?? ''));
}

function faultsOf(root: Node): string[] {
  const at = (node: Node, fault: string): string => `${node.startPosition.row + 1} ${fault}`;
  const texts = root.descendantsOfType(['string_fragment', 'regex_pattern']).flatMap((node) => {
    const [, folder = 'shared'] = /^\..*\/languages\/([^/]+)\//.exec(node.text) ?? [];
    if (folder !== 'shared') return at(node, `imports from languages/${folder}`);
    return isOfOwnFiles(node) ? [] : faultsOfText(node).map((fault) => at(node, fault));
  });
  const branches = root
    .descendantsOfType(['binary_expression', 'switch_case', 'literal_type', 'arguments', 'array', 'object'])
    .filter(decidesByName)
    .map((node) => at(node, `branches on a language: ${node.text.split('\n')[0]}`));
  return [...texts, ...branches];
}

const root = process.argv[2] ?? 'src';
const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter(
  (file) => file.endsWith('.ts') && !['languages', 'suites'].includes(file.split(path.sep)[0] ?? ''),
);
for (const file of files) {
  const faults = await readTree(file, readFileSync(path.join(root, file), 'utf8'), faultsOf);
  for (const fault of faults ?? ['1 cannot be parsed']) {
    console.error(`${file}:${fault}`);
    process.exitCode = 1;
  }
}
