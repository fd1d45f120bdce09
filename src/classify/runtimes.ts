import { allLanguages, languageFor } from '../languages/index.ts';
import type { Runtime } from '../languages/shared/diagnostics.ts';

export const runtimeOf = (file: string): Runtime | undefined => languageFor(file)?.diagnostics?.runtime;

export const allRuntimes = (): Runtime[] => [
  ...new Set(allLanguages().flatMap(({ diagnostics }) => diagnostics?.runtime ?? [])),
];

/** One output can hold the words of several languages, so it is searched for all their forms at once. */
export const anyOf = (forms: readonly (RegExp | undefined)[]): RegExp =>
  new RegExp(forms.flatMap((form) => form?.source ?? []).join('|'), 'gm');
