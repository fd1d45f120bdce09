// Tally, a language that does not exist. A program is lines of `name = a + b`, and a test is a line `expect name = 7`.
import { readFileSync } from 'node:fs';
import path from 'node:path/posix';
import { commandLine } from '../../../src/common/shell-words.ts';
import type { Language } from '../../../src/languages/language.ts';
import type { Ecosystem } from '../../../src/languages/shared/ecosystem.ts';
import { isForeign } from '../../../src/languages/shared/file-rules.ts';
import { dirOf } from '../../../src/languages/shared/loose.ts';
import { writeText } from '../../../src/languages/shared/manifest-states.ts';
import { modulesOf, withDependencies } from '../../../src/languages/shared/modules.ts';

const RUNNER = '"$WORKSPACE/.lockstep/tally.awk"';

const packs: Ecosystem = {
  name: 'packs',
  isManifest: (file) => path.basename(file) === 'tally.pack' && !isForeign(file),
  packages: (manifests) =>
    [...manifests].map(([file, text]) => ({
      ecosystem: 'packs',
      name: /\bname (\S+)/.exec(text)?.[1] ?? '',
      version: /^version (\S+)/m.exec(text)?.[1],
      dir: dirOf(file),
      dependencies: [...text.matchAll(/^needs (\S+) (\S+)/gm)].map(([, name, constraint]) => ({
        name,
        constraint,
        scope: 'runtime',
      })),
    })),
  plan(own) {
    const modules = modulesOf(own, 'packs');
    const suites = modules.flatMap((module) => {
      const sources = withDependencies([module], modules).map((each) => `${each.path}/main.tally`);
      const proofs = module.repo.tests.map((file) => `${module.repo.name}/${file}`);
      const run = `cd "$WORKSPACE" && awk -f ${RUNNER} ${commandLine([...sources, ...proofs])} >"$REPORT"`;
      return proofs.length > 0 ? { name: module.path, dir: module.path, run, format: 'tap' } : [];
    });
    const setup = writeText(RUNNER, readFileSync(new URL('tally.awk', import.meta.url), 'utf8'));
    return { image: 'debian:bookworm', toolchains: [], env: {}, path: [], setup, linkProof: '', builds: {}, suites };
  },
};

export const tally: Language = {
  name: 'tally',
  title: 'Tally',
  extensions: ['tally'],
  files: { test: ['*.proof.tally'], manifest: ['tally.pack'] },
  ecosystem: packs,
  host: { programs: ['awk'] },
};
