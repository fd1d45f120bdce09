import type { Language } from '../language.ts';

export const shell: Language = { name: 'shell', title: 'Shell', extensions: ['sh'], files: { test: ['*.bats'] } };
