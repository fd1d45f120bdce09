import type { Language } from '../language.ts';

export const shell: Language = { name: 'shell', extensions: ['sh'], files: { test: ['*.bats'] } };
