import type { Language } from '../language.ts';
import { go as ecosystem } from './ecosystem/index.ts';
import { go as syntax } from './syntax.ts';

export const go: Language = {
  name: 'go',
  extensions: ['go'],
  syntax,
  ecosystem,
};
