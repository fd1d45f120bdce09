import { readFile } from 'node:fs/promises';
import { packagePath } from '../../store/package.ts';
import { type Entry, fileEntry } from '../folder.ts';
import { RUNNER } from './places.ts';

const ASSETS = ['assets/driver.sh', 'assets/node-reporter.mjs'];

let files: Promise<Entry[]> | undefined;

/** The runner as one script, and the files that it reads. */
export function runnerFiles(): Promise<Entry[]> {
  files ??= bundle();
  return files;
}

async function bundle(): Promise<Entry[]> {
  const { build } = await import('esbuild');
  const [folder, extension] = import.meta.url.endsWith('.ts') ? ['src', 'ts'] : ['dist', 'js'];
  const { outputFiles } = await build({
    entryPoints: [packagePath(`${folder}/exchange/harbor/runner/main.${extension}`)],
    bundle: true,
    minify: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    write: false,
    // Nothing is cloned in a container.
    external: ['simple-git'],
    banner: {
      js: "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);",
    },
  });
  const assets = await Promise.all(ASSETS.map(async (name) => fileEntry(name, await readFile(packagePath(name)))));
  return [fileEntry(RUNNER, outputFiles.map(({ text }) => text).join('')), ...assets];
}
