import type { Language } from '../language.ts';
import { SLASH_COMMENTS } from '../shared/syntax.ts';

export const swift: Language = {
  name: 'swift',
  title: 'Swift',
  extensions: ['swift'],
  plainSyntax: SLASH_COMMENTS,
  files: { test: [/Tests(\/.*)?\.swift$/], lock: ['Package.resolved'], manifest: ['Package.swift', '*.podspec'] },
};
