import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { devNull } from 'node:os';
import { codeOf, InfrastructureError } from '../instance/errors.ts';

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

const DEADLINE_MS = 30 * 60 * 1000;

/**
 * Starts a local git command that nobody's configuration can affect.
 * Plumbing goes through here because it needs standard input and exact bytes; remotes go through mirror.ts.
 */
export function spawnGit(dir: string, args: string[], options: GitOptions = {}): ChildProcessWithoutNullStreams {
  const settings = ['safe.directory=*', `core.attributesFile=${devNull}`, 'core.fsmonitor=false', 'gc.auto=0'];
  return spawn('git', ['-C', dir, ...settings.flatMap((setting) => ['-c', setting]), ...args], {
    env: {
      PATH: process.env.PATH,
      LC_ALL: 'C',
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_ATTR_NOSYSTEM: '1',
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_TERMINAL_PROMPT: '0',
      ...options.env,
    },
    signal: options.signal,
    timeout: DEADLINE_MS,
  });
}

/** For commands whose exit status is an answer. Being killed, or a full disk, is still an error. */
export function tryGit(dir: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const child = spawnGit(dir, args, options);
    const out: Buffer[] = [];
    const err: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => out.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => err.push(chunk));
    // Git may exit without reading its input; its status says why.
    child.stdin.on('error', () => {});
    child.stdin.end(options.input);
    child.on('error', (error) => {
      reject(codeOf(error) === 'ENOENT' ? new InfrastructureError('git is not installed, or not on PATH') : error);
    });
    child.on('close', (exitCode, signal) => {
      const stderr = Buffer.concat(err).toString().trim();
      if (exitCode === null || /: (No space left on device|Out of diskspace|Disk quota exceeded)$/m.test(stderr)) {
        reject(new InfrastructureError(`git ${args[0]} failed in ${dir}: ${signal ?? stderr}`));
      } else resolve({ exitCode, stdout: Buffer.concat(out), stderr });
    });
  });
}

export async function gitBytes(dir: string, args: string[], options?: GitOptions): Promise<Buffer> {
  const { exitCode, stdout, stderr } = await tryGit(dir, args, options);
  if (exitCode !== 0) throw new InfrastructureError(`git ${args[0]} failed in ${dir}: ${stderr || `exit ${exitCode}`}`);
  return stdout;
}

/** The output as text, less its last newline. */
export async function git(dir: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(dir, args, options)).toString().replace(/\n$/, '');
}

export async function hasCommit(dir: string, commit: string): Promise<boolean> {
  return (await tryGit(dir, ['cat-file', '-e', `${commit}^{commit}`])).exitCode === 0;
}
