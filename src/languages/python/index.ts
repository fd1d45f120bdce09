import type { Language } from '../language.ts';
import { diagnostics } from './diagnostics.ts';
import { python as ecosystem } from './ecosystem/index.ts';
import { failing } from './failing.ts';
import { files } from './files.ts';
import { flow } from './flow.ts';
import { host } from './host.ts';
import { library, portSource } from './library.ts';
import { protection } from './protection.ts';
import { resolution } from './resolution.ts';
import { rows } from './rows.ts';
import { python as syntax } from './syntax.ts';

export const python: Language = {
  name: 'python',
  title: 'Python',
  extensions: ['py', 'pyi'],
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
  portSource,
};
