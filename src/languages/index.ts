import { c, cpp } from './c/index.ts';
import { csharp } from './csharp/index.ts';
import { go } from './go/index.ts';
import { java } from './java/index.ts';
import { javascript, typescript } from './javascript/index.ts';
import { kotlin } from './kotlin/index.ts';
import type { Language } from './language.ts';
import { php } from './php/index.ts';
import { python } from './python/index.ts';
import { ruby } from './ruby/index.ts';
import { rust } from './rust/index.ts';
import type { Ecosystem } from './shared/ecosystem.ts';
import type { HostTools } from './shared/host.ts';
import type { Package } from './shared/package.ts';
import { shell } from './shell/index.ts';
import { sql } from './sql/index.ts';
import { swift } from './swift/index.ts';

/** In the order in which their scripts run: what compiles to native code comes before what loads it. */
let languages: readonly Language[] = [
  c,
  cpp,
  rust,
  go,
  java,
  kotlin,
  csharp,
  swift,
  javascript,
  typescript,
  python,
  ruby,
  php,
  shell,
  sql,
];

export const UNKNOWN_LANGUAGE = 'unknown';

/** Ask when the answer is needed, and keep no copy: a language can be registered at any time. */
export function allLanguages(): readonly Language[] {
  return languages;
}

/** Adds a language to this process, and gives a function that takes it away again. */
export function registerLanguage(language: Language): () => void {
  const rival = languages.find(
    ({ name, extensions }) => name === language.name || extensions.some((each) => language.extensions.includes(each)),
  );
  if (rival) throw new Error(`the language ${language.name} has the name or an extension of ${rival.name}`);
  languages = [...languages, language];
  return () => {
    languages = languages.filter((each) => each !== language);
  };
}

export function languageNamed(name: string | undefined): Language | undefined {
  return languages.find((language) => language.name === name);
}

/** Undefined where the file's language is unknown. */
export function languageFor(file: string): Language | undefined {
  const extension = /\.(\w+)$/.exec(file)?.[1] ?? '';
  return languages.find(({ extensions }) => extensions.includes(extension));
}

/** The name of `languageFor(file)`. */
export function languageOfFile(file: string): string | undefined {
  return languageFor(file)?.name;
}

/** The name of the language of most of these files. */
export function mainLanguage(files: Iterable<string>): string | undefined {
  const counts = new Map<string, number>();
  for (const file of files) {
    const language = languageFor(file);
    if (language && !language.describesAnother?.test(file)) {
      counts.set(language.name, (counts.get(language.name) ?? 0) + 1);
    }
  }
  return [...counts].sort(([a, m], [b, n]) => n - m || a.localeCompare(b))[0]?.[0];
}

export function isCrossLanguage(names: Iterable<string>): boolean {
  return new Set([...names].filter((name) => name !== UNKNOWN_LANGUAGE)).size > 1;
}

/** In the order in which their scripts run. */
export function allEcosystems(): Ecosystem[] {
  return [...new Set(languages.flatMap(({ ecosystem }) => ecosystem ?? []))];
}

export function allHostTools(): HostTools[] {
  return [...new Set(languages.flatMap(({ host }) => host ?? []))];
}

/** Whether an ecosystem reads packages from this file. Other files can have the role of a manifest too. */
export function isManifest(path: string): boolean {
  return languages.some(({ ecosystem }) => ecosystem?.isManifest(path));
}

/** The packages that these files declare, in every ecosystem, those nearest the root first. */
export function packagesIn(files: ReadonlyMap<string, string>): Package[] {
  // Scripts load native code, so in one folder the package of the later ecosystem is the one that people know.
  return allEcosystems()
    .reverse()
    .flatMap((ecosystem) => ecosystem.packages(new Map([...files].filter(([path]) => ecosystem.isManifest(path)))))
    .sort((a, b) => a.dir.length - b.dir.length);
}
