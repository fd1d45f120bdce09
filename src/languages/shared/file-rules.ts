import { remember } from '../../common/memory.ts';

/** What a file can be, other than source. Where several fit, the first is its main role. */
export const FILE_ROLES = [
  /** A test, or anything in a folder of tests. */
  'test',
  /** Serves tests where a change brings both, but a project's source can live there too. */
  'test-support',
  /** A copy of someone else's package. */
  'vendored',
  /** Loaded by a test runner on its own, so it could rewrite outcomes. */
  'runner-hook',
  'lock',
  /** Names a package, or what it depends on. */
  'manifest',
  'generated',
  'changelog',
  'docs',
  /** Samples and benchmarks. */
  'example',
  /** For editors, linters and CI: it has no bearing on what the program does. */
  'tooling',
  'build-script',
  /** Plain text, pictures and settings, which the program may read. */
  'data',
  /** Types alone, which nothing runs. */
  'declaration',
] as const;

export type FileRole = (typeof FILE_ROLES)[number] | 'source';

/** A file's name in any folder, where `*` stands for anything, or an expression for its path from the repository's root. */
export type FilePattern = string | RegExp;

/** They are tried on every path, whatever its extension. */
export type FileRules = { readonly [role in (typeof FILE_ROLES)[number]]?: readonly FilePattern[] };

/** At the root of a repository, or of a package in a repository of many. */
const atRoot = (folders: string): RegExp => new RegExp(`^((packages|crates)/[^/]+/)?(${folders})/`, 'i');

/** What holds in every language. */
export const COMMON_FILES: FileRules = {
  test: [/(^|\/)(tests?|testdata)\//, /^(specs?|testing|Tests)\//, /^t\/.*\.(t|pm)$/],
  'test-support': [
    /(^|\/)(__fixtures__|test[-_]?(fixtures|data)|e2e)\//,
    /^(fixtures|snapshots|(integration|unit)[-_]tests?)\//,
    '*.snap',
    '*.snapshot',
  ],
  vendored: [/(^|\/)(_?vendor|third[_-]party)\//],
  lock: [/[.-]lock(\.(json|ya?ml))?$/],
  manifest: ['.gitmodules', 'VERSION', 'VERSION.txt'],
  generated: ['*.min.css', '*.map'],
  changelog: [
    /(^|\/)((CHANGE|HISTORY)[^/.]*|NEWS|Change(s|[Ll]og)|changelog)$/,
    /(^|\/)(change(s|logs?)|history|news|release[-_]?notes)([-_.]v?\d[^/]*|\/.*)?\.(md|mdx|markdown|rst|adoc|txt)$/i,
    /(^|\/)(changelog\.d|newsfragments)\//,
  ],
  docs: [
    /\.(md|mdx|markdown|rst|adoc|1)$/i,
    /(^|\/)(LICEN[CS]E|README|AUTHORS|NOTICE|COPYING|CONTRIBUTING|CODEOWNERS|TODO)[^/.]*(\.txt)?$/,
    /(^|\/)(licen[cs]e|readme)(\.txt)?$/i,
    atRoot('docs?|documentation'),
    /^((packages|crates)\/[^/]+\/)?website\/(?!(.*\/)?(src|lib)\/)/,
  ],
  example: [
    atRoot('examples?|samples|demos|bench(es|marks?)?'),
    /^(?!(.*\/)?(src|lib)\/).*\/(examples|benches|benchmarks)\//,
    '*.bench.*',
    '*.example',
    '*.sample',
  ],
  tooling: [/(^|\/)\.(?!env$)[^/]+(\/|$)/],
  'build-script': [/^(scripts|tools)\//, 'Makefile*'],
  data: [/\.(txt|ini|env|png|jpe?g|gif|svg)$/, /(^|\/)_*fixtures?_*\//],
};

/** Folders whose name tells only of files that are not code: `news/12.bugfix` is a changelog, and `news/feed.go` is not. */
export const UNLESS_CODE: FileRules = {
  changelog: [atRoot('changelogs?|changes|news|release-?notes')],
  docs: [/^(?!(.*\/)?(src|lib)\/).*\/(docs?|documentation)\//i],
};

function expressionOf(pattern: FilePattern): RegExp {
  if (typeof pattern !== 'string') return pattern;
  return new RegExp(`(^|/)${pattern.replace(/[^\w*-]/g, '\\$&').replaceAll('*', '[^/]*')}$`);
}

export function matches(patterns: readonly FilePattern[] | undefined, file: string): boolean {
  if (!patterns) return false;
  return remember(patterns, 'compiled', () => patterns.map(expressionOf)).some((pattern) => pattern.test(file));
}

/** For a language's own code, which cannot ask the registry that it is part of. */
export function testPathsOf(rules: FileRules): (file: string) => boolean {
  return (file) => matches(COMMON_FILES.test, file) || matches(rules.test, file);
}

const NOT_OURS = /(^|\/)(node_modules|_?vendor|third[_-]party|site-packages|testdata|_*fixtures?_*|\.[^/]+)\//;

/** Whether a manifest is that of a copy of someone else's package, or of a made-up one that tests read. */
export function isForeign(file: string): boolean {
  return NOT_OURS.test(file);
}
