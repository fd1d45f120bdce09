import type { Language } from '../language.ts';
import { diagnostics } from './diagnostics.ts';
import { python as ecosystem } from './ecosystem/index.ts';
import { files } from './files.ts';
import { library, portSource } from './library.ts';
import { rows } from './rows.ts';
import { python as syntax } from './syntax.ts';

export const python: Language = {
  name: 'python',
  title: 'Python',
  extensions: ['py', 'pyi'],
  files,
  rows,
  syntax,
  diagnostics,
  ecosystem,
  host: {
    programs: ['python3', 'python', 'uv'],
    versions: { python3: '--version' },
    homes: ['PYENV_ROOT'],
    etc: /^python/,
  },
  library,
  portSource,
};
