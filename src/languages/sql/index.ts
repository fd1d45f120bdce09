import type { Language } from '../language.ts';
import { DASH_COMMENTS } from '../shared/syntax.ts';

export const sql: Language = {
  name: 'sql',
  title: 'SQL',
  extensions: ['sql'],
  plainSyntax: { ...DASH_COMMENTS, isDeclarative: true },
};
