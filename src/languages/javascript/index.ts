import type { Language } from '../language.ts';
import { diagnostics, typescriptDiagnostics } from './diagnostics.ts';
import { npm as ecosystem } from './ecosystem/index.ts';
import { failing } from './failing/index.ts';
import { files } from './files.ts';
import { flow } from './flow.ts';
import { host } from './host.ts';
import { library } from './library.ts';
import { portTarget } from './port.ts';
import { protection } from './protection.ts';
import { resolution } from './resolution.ts';
import { rows } from './rows.ts';
import { javascript as syntax, typescript as typedSyntax } from './syntax.ts';

export const javascript: Language = {
  name: 'javascript',
  title: 'JavaScript',
  extensions: ['js', 'mjs', 'cjs', 'jsx'],
  protection,
  files,
  rows,
  syntax,
  diagnostics,
  resolution,
  flow,
  failing,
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
  diagnostics: typescriptDiagnostics,
  describesAnother: /\.(test-)?d\.[cm]?ts$/,
};
