import type { Language } from '../language.ts';
import { diagnostics } from './diagnostics.ts';
import { go as ecosystem } from './ecosystem/index.ts';
import { failing } from './failing.ts';
import { flow } from './flow.ts';
import { protection } from './protection.ts';
import { resolution } from './resolution.ts';
import { rows } from './rows.ts';
import { go as syntax } from './syntax.ts';

export const go: Language = {
  name: 'go',
  title: 'Go',
  extensions: ['go'],
  protection,
  files: { test: ['*_test.go'], lock: ['go.sum', 'go.work.sum'], manifest: ['go.mod', 'go.work'] },
  rows,
  syntax,
  diagnostics,
  resolution,
  flow,
  failing,
  ecosystem,
  host: {
    programs: ['go'],
    versions: { go: 'version' },
    homes: ['GOROOT'],
    registries: /^go(proxy|sumdb|nosumdb|noproxy|private|insecure)$/i,
  },
};
