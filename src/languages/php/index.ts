import type { Language } from '../language.ts';
import { SLASH_COMMENTS } from '../shared/syntax.ts';
import { protection } from './protection.ts';

export const php: Language = {
  name: 'php',
  title: 'PHP',
  extensions: ['php'],
  protection,
  plainSyntax: SLASH_COMMENTS,
  files: {
    test: [/[a-z\d]Test\.php$/, /\/Tests\/(Fixtures\/|.*\.php$)/, '*.phpt'],
    'runner-hook': [/(^|\/)phpunit(\.dist)?\.xml(\.dist)?$/],
    manifest: ['composer.json'],
  },
};
