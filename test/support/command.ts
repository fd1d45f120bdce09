import { spawn } from 'node:child_process';
import { inject } from 'vitest';

/** Starts the real command. `done` gives its status and output, and `json` is that output parsed. */
export function startLockstep(args, { env = {}, cwd = inject('temporaryRoot') } = {}) {
  const child = spawn(process.execPath, [inject('command'), ...args], { cwd, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  const done = new Promise((resolve) => {
    child.on('close', (status) => {
      const json = args.includes('--json') && output.stdout ? JSON.parse(output.stdout) : undefined;
      resolve({ status, ...output, json });
    });
  });
  return { child, output, done };
}

export function lockstep(args, options) {
  const { child, done } = startLockstep(args, options);
  child.stdin.end();
  return done;
}
