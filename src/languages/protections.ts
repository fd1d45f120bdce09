import { allLanguages } from './index.ts';
import type { Protection } from './shared/protection.ts';

/** Languages may share one. */
export function allProtections(): Protection[] {
  return [...new Set(allLanguages().flatMap(({ protection }) => protection ?? []))];
}

/** Whether any language has this file or word under `pattern`. */
export function anyLanguageHas(
  pattern: 'installed' | 'collected' | 'runners' | 'interpreters' | 'compilers',
  text: string,
): boolean {
  return allProtections().some((protection) => protection[pattern]?.test(text));
}
