import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { provideToolchains } from '../../../src/languages/shared/toolchain.ts';
import { sha256 } from '../../../src/store/files.ts';
import { folder, writeFiles } from '../../support/files.ts';
import { lacks } from '../../support/machine.ts';

/** A folder of channels, whose conda-forge has version 1.2 of the program `tally`. */
function channels() {
  const record = { name: 'tally', version: '1.2', build: '0', build_number: 0, depends: [], subdir: 'noarch' };
  const contents = folder({
    'bin/tally': '#!/bin/sh\necho 1.2\n',
    'info/index.json': JSON.stringify(record),
    'info/files': 'bin/tally\n',
  });
  chmodSync(path.join(contents, 'bin/tally'), 0o755);
  const dir = folder({ 'conda-forge/noarch/repodata.json': '' });
  const archive = path.join(dir, 'conda-forge/noarch/tally-1.2-0.tar.bz2');
  execFileSync('python3', ['-m', 'tarfile', '-c', archive, 'info', 'bin'], { cwd: contents });
  const packages = { [path.basename(archive)]: { ...record, sha256: sha256(readFileSync(archive)) } };
  writeFiles(dir, { 'conda-forge/noarch/repodata.json': JSON.stringify({ packages }) });
  return dir;
}

function provide(toolchain) {
  const [workspace, home] = [folder(), folder()];
  const bin = path.join(workspace, '.lockstep/toolchains/tally/bin');
  const script = provideToolchains([{ name: 'tally', command: 'tally', fits: 'false', ...toolchain }]);
  const offline = { MAMBA_NO_RC: 'true', MAMBA_OFFLINE: 'true', MAMBA_CHANNEL_ALIAS: `file://${channels()}` };
  const env = { WORKSPACE: workspace, HOME: home, PATH: `${bin}:${process.env.PATH}`, ...offline };
  const ran = spawnSync('sh', ['-ec', `${script}\ntally || :`], { env, encoding: 'utf8' });
  return { ...ran, warnings: ran.stderr.match(/(?<=^lockstep: warning: ).*/gm) ?? [], isInstalled: existsSync(bin) };
}

describe.skipIf(lacks('micromamba', 'python3'))('a toolchain, with the real micromamba', () => {
  test('is left alone when the one that is there fits', () => {
    expect(provide({ fits: 'true', conda: ['tally=1.2'] })).toMatchObject({ status: 0, isInstalled: false });
  });

  test('is installed in the workspace when it does not', () => {
    const provided = provide({ conda: ['tally=1.*'] });
    expect(provided, provided.stderr).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/1\.2\n$/),
      warnings: [],
    });
  });

  test('is the next choice, aloud, when the first cannot be had', () => {
    expect(provide({ conda: ['tally=2', 'tally=1.2'] })).toMatchObject({
      isInstalled: true,
      warnings: ['could not install tally=2, so tally=1.2 is used'],
    });
  });

  test('is the one that is there, aloud, when none can be had', () => {
    expect(provide({ command: 'sh', conda: ['tally=2'] })).toMatchObject({
      status: 0,
      isInstalled: false,
      warnings: [expect.stringMatching(/^could not install tally=2, so .*\/sh is used$/)],
    });
  });

  test('fails the setup when there is none at all', () => {
    expect(provide({ conda: ['tally=2'] })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/does not exist.*there is no tally here/s),
    });
  });
});
