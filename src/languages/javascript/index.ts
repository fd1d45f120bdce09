import type { Language } from '../language.ts';
import { diagnostics } from './diagnostics.ts';
import { npm as ecosystem } from './ecosystem/index.ts';
import { files } from './files.ts';
import { host } from './host.ts';
import { library } from './library.ts';
import { portTarget } from './port.ts';
import { rows } from './rows.ts';
import { javascript as syntax, typescript as typedSyntax } from './syntax.ts';

export const javascript: Language = {
  name: 'javascript',
  title: 'JavaScript',
  extensions: ['js', 'mjs', 'cjs', 'jsx'],
  files,
  rows,
  syntax,
  diagnostics,
  ecosystem,
  host,
  library,
  portTarget,
};

export const typescript: Language = {
  ...javascript,
  name: 'typescript',
  title: 'TypeScript',
  extensions: ['ts', 'mts', 'cts', 'tsx'],
  syntax: typedSyntax,
  portTarget: undefined,
  describesAnother: /\.(test-)?d\.[cm]?ts$/,
};
