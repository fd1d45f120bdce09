import type { Language } from '../language.ts';
import { diagnostics } from './diagnostics.ts';
import { maven as ecosystem } from './ecosystem/index.ts';
import { failing } from './failing.ts';
import { flow } from './flow.ts';
import { protection } from './protection.ts';
import { resolution } from './resolution.ts';
import { rows } from './rows.ts';
import { java as syntax } from './syntax.ts';

export const java: Language = {
  name: 'java',
  title: 'Java',
  extensions: ['java'],
  protection,
  files: {
    'runner-hook': ['junit-platform.properties', /(^|\/)\.mvn\//],
    manifest: ['pom.xml', '*.gradle', '*.gradle.kts', 'gradle.properties', '*.versions.toml'],
  },
  rows,
  syntax,
  diagnostics,
  resolution,
  flow,
  failing,
  ecosystem,
  host: {
    programs: ['java', 'mvn', 'gradle'],
    versions: { javac: '-version', mvn: '--version' },
    homes: ['JAVA_HOME'],
    etc: /^(java.*|maven)$/,
  },
};
