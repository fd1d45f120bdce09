import type { Language } from '../language.ts';
import { protection } from './protection.ts';

export const shell: Language = {
  name: 'shell',
  title: 'Shell',
  extensions: ['sh'],
  protection,
  files: { test: ['*.bats'] },
};
