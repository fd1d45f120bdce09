import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, inject, it } from 'vitest';
import { commandLine } from '../../src/sandbox/shell-words.ts';
import { lockstep, startLockstep } from '../support/command.ts';
import { folder } from '../support/files.ts';
import { instanceFolder, LOCAL } from '../support/instance.ts';
import { lacks, SANDBOXES } from '../support/machine.ts';

const instance = instanceFolder({ manifest: { environment: { env: { FLAVOUR: "it's $WORKSPACE" } } } });

describe('lockstep shell', () => {
  it.each(SANDBOXES)("runs piped input in the agent's view, in the %s sandbox", async (sandbox) => {
    const { child, done } = startLockstep(['shell', instance, '--sandbox', sandbox]);
    child.stdin.end('cat lib/state "$LOCKSTEP_TASK"; ls lib; echo "$FLAVOUR"; echo mine >lib/state; (exit 7)\n');
    expect(await done).toMatchObject({ status: 7, stdout: "old\nSet every state to new.\nstate\nit's /workspace\n" });
    expect(readFileSync(path.join(instance, 'repos/lib/state'), 'utf8')).toBe('old\n');
  });

  it('applies the reference and the hidden tests when asked, and leaves while input is still open', async () => {
    const { done } = startLockstep([
      'shell',
      instance,
      ...LOCAL,
      '--reference',
      '--tests',
      '-c',
      'sh lib/test/checks.sh',
    ]);
    expect(await done).toMatchObject({ status: 0, stdout: expect.stringContaining('\nok 1 - both changed') });
  });

  it.skipIf(lacks('script'))('gives a user at a terminal a terminal of the same size', async () => {
    const command = commandLine([
      process.execPath,
      inject('command'),
      'shell',
      instance,
      ...LOCAL,
      '-c',
      'stty size; exit 4',
    ]);
    const child = spawn('script', ['-qec', `stty rows 31 cols 97; ${command}`, '/dev/null']);
    let output = '';
    child.stdout.on('data', (chunk) => {
      output += chunk;
    });
    expect(await new Promise((resolve) => child.on('close', resolve))).toBe(4);
    expect(output).toContain('31 97');
  });
});

describe('lockstep init', () => {
  it('makes an instance that verifies as it is', async () => {
    const dir = path.join(folder(), 'nested/1.10');
    expect((await lockstep(['init', dir])).status).toBe(0);
    const { json } = await lockstep(['verify', dir, '--repeat', '1', '--json', ...LOCAL]);
    expect(json.instances).toMatchObject([{ id: '1.10', verdict: 'joint' }]);
  });

  it('overwrites nothing', async () => {
    const dir = folder({ 'task.md': 'mine' });
    expect(await lockstep(['init', dir])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('exists already'),
    });
    expect(readdirSync(dir)).toEqual(['task.md']);
  });
});
