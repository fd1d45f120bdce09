const EXTENSIONS: Record<string, string> = {
  javascript: 'js mjs cjs jsx',
  typescript: 'ts mts cts tsx',
  python: 'py pyi',
  go: 'go',
  rust: 'rs',
  java: 'java',
  kotlin: 'kt',
  c: 'c h',
  'c++': 'cc cpp cxx hpp',
  'c#': 'cs',
  ruby: 'rb',
  php: 'php',
  swift: 'swift',
  shell: 'sh',
  sql: 'sql',
};

const BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, list]) => list.split(' ').map((extension) => [extension, language])),
);

export const UNKNOWN_LANGUAGE = 'unknown';

export function languageOfFile(file: string): string | undefined {
  return BY_EXTENSION.get(/\.(\w+)$/.exec(file)?.[1] ?? '');
}

/** The language of most of these files. */
export function mainLanguage(files: Iterable<string>): string | undefined {
  const counts = new Map<string, number>();
  for (const file of files) {
    // Declarations describe JavaScript; they do not make a repository TypeScript.
    const language = /\.(test-)?d\.[cm]?ts$/.test(file) ? undefined : languageOfFile(file);
    if (language) counts.set(language, (counts.get(language) ?? 0) + 1);
  }
  return [...counts].sort(([a, m], [b, n]) => n - m || a.localeCompare(b))[0]?.[0];
}

export function isCrossLanguage(languages: Iterable<string>): boolean {
  return new Set([...languages].filter((language) => language !== UNKNOWN_LANGUAGE)).size > 1;
}
