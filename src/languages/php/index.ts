import type { Language } from '../language.ts';

export const php: Language = {
  name: 'php',
  extensions: ['php'],
  files: {
    test: [/[^/]Test\.php$/, '*.phpt'],
    'runner-hook': [/(^|\/)phpunit(\.dist)?\.xml(\.dist)?$/],
    manifest: ['composer.json'],
  },
};
