import { maven } from '../java/ecosystem/index.ts';
import type { Language } from '../language.ts';
import { MISUSE } from '../shared/diagnostics.ts';
import { SLASH_COMMENTS } from '../shared/syntax.ts';
import { failing } from './failing.ts';

export const kotlin: Language = {
  name: 'kotlin',
  title: 'Kotlin',
  extensions: ['kt'],
  plainSyntax: SLASH_COMMENTS,
  // A source set of tests, such as commonTest or jvmTest.
  files: { test: [/(^|\/)src\/[a-z]\w*Test\/(kotlin|java|resources)\//] },
  diagnostics: {
    compiler: {
      complaint: /^e: \S+\.kt:(?:\d+:\d+| \(\d+, \d+\):) (.+)/,
      kinds: [['syntax', /^Syntax error|^Expecting /], ['member', /^Unresolved reference:? '?(?<subject>\w+)/], MISUSE],
    },
  },
  failing,
  ecosystem: maven,
};
