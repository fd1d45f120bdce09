import type { Language } from '../language.ts';

export const sql: Language = { name: 'sql', extensions: ['sql'] };
