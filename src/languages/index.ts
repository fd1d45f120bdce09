import path from 'node:path/posix';
import { go } from './go/index.ts';
import { java } from './java/index.ts';
import { javascript, typescript } from './javascript/index.ts';
import type { Language } from './language.ts';
import { python } from './python/index.ts';
import { rust } from './rust/index.ts';

/** In the order in which their scripts run: what compiles to native code comes before what loads it. */
const LANGUAGES: Language[] = [rust, go, java, javascript, typescript, python];

export function allLanguages(): readonly Language[] {
  return LANGUAGES;
}

/** Undefined where the file's language is unknown. */
export function languageFor(file: string): Language | undefined {
  const extension = path.extname(file).slice(1);
  return LANGUAGES.find(({ extensions }) => extensions.includes(extension));
}
