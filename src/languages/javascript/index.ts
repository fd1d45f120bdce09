import type { Language } from '../language.ts';
import { diagnostics } from './diagnostics.ts';
import { npm as ecosystem } from './ecosystem/index.ts';
import { files } from './files.ts';
import { rows } from './rows.ts';
import { javascript as syntax, typescript as typedSyntax } from './syntax.ts';

export const javascript: Language = {
  name: 'javascript',
  extensions: ['js', 'mjs', 'cjs', 'jsx'],
  files,
  rows,
  syntax,
  diagnostics,
  ecosystem,
};

export const typescript: Language = {
  ...javascript,
  name: 'typescript',
  extensions: ['ts', 'mts', 'cts', 'tsx'],
  syntax: typedSyntax,
  describesAnother: /\.(test-)?d\.[cm]?ts$/,
};
