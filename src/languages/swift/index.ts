import type { Language } from '../language.ts';

export const swift: Language = {
  name: 'swift',
  extensions: ['swift'],
  files: { test: ['*Tests.swift'], lock: ['Package.resolved'], manifest: ['Package.swift', '*.podspec'] },
};
