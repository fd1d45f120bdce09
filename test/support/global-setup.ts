import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import Docker from 'dockerode';
import { bundleCommand } from '../../scripts/bundle.mjs';
import { removeTree } from '../../src/store/files.ts';

/** Only an engine that was named is used, never the default socket. */
async function whyNoDocker(image) {
  if (!process.env.DOCKER_HOST) return 'DOCKER_HOST is not set';
  try {
    await new Docker().getImage(image).inspect();
    return undefined;
  } catch (error) {
    return `the image ${image} cannot be had from ${process.env.DOCKER_HOST} (${error.message})`;
  }
}

/** Compiles the command once, so that each test's process starts as quickly as a user's. */
async function compileCommand(root, isCounted) {
  for (const name of ['package.json', 'node_modules', 'assets', 'compose', 'instances', 'mining']) {
    symlinkSync(path.resolve(name), path.join(root, name));
  }
  const flags = ['--noCheck', '--declaration', 'false', '--sourceMap', String(isCounted)];
  execFileSync('node_modules/.bin/tsc', [...flags, '--outDir', path.join(root, 'dist')]);
  if (isCounted) (await import('./coverage.ts')).recordCommand(root);
  else await bundleCommand(path.join(root, 'dist'));
  return path.join(root, 'dist/cli/main.js');
}

export default async function setup({ provide, globalConfig }) {
  const image = process.env.LOCKSTEP_TEST_IMAGE ?? 'lockstep-test:node';
  const noDocker = await whyNoDocker(image);
  const bubblewrap = spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true']).status === 0;
  const skipped = [
    noDocker && `SKIPPED the Docker tests: ${noDocker}.`,
    !bubblewrap && 'SKIPPED the bubblewrap tests: bwrap is missing or may not make namespaces.',
  ].filter(Boolean);
  if (skipped.length > 0 && process.env.LOCKSTEP_TEST_ALL) throw new Error(skipped.join('\n'));

  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'lockstep-test-')));
  provide('temporaryRoot', root);
  provide('command', await compileCommand(root, globalConfig.coverage.enabled));
  provide('dockerHost', noDocker ? undefined : process.env.DOCKER_HOST);
  provide('image', image);
  provide('bubblewrap', bubblewrap);
  return async () => {
    await removeTree(root);
    for (const line of skipped) console.warn(`${line} See docs/development.md.`);
  };
}
