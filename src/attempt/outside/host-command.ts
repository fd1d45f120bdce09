import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { EXPIRED, within } from '../../sandbox/deadline.ts';
import { commandLine } from '../../sandbox/shell-words.ts';
import { packagePath } from '../../store/package.ts';

const TERM_GRACE_SECONDS = 5;
const OUTPUT_GRACE_SECONDS = 2;

export interface HostCommand {
  /** Its status, or null when a signal ended it. */
  exited: Promise<number | null>;
  /** Ends it, and all that it started. */
  end(): Promise<void>;
}

/** Starts `--agent-command` on the host, in an empty folder under `dir`. It ends when this process does. */
export async function startHostCommand(
  command: string,
  turn: { id: string; dir: string; prompt: string },
  onOutput: (chunk: Buffer) => void,
): Promise<HostCommand> {
  const [cwd, bin, prompt] = [
    path.join(turn.dir, 'work'),
    path.join(turn.dir, 'bin'),
    path.join(turn.dir, 'prompt.md'),
  ];
  for (const dir of [cwd, bin]) await mkdir(dir);
  await writeFile(prompt, turn.prompt);
  // So that `lockstep` is this very one, whether it was started through npx, by its path or as a library.
  await writeFile(path.join(bin, 'lockstep'), `#!/bin/sh\nexec ${commandLine(ownCommand())} "$@"\n`, { mode: 0o700 });
  const PATH = [bin, process.env.PATH].filter(Boolean).join(path.delimiter);
  const child = spawn('/bin/sh', [packagePath('assets/agents/outside.sh'), command], {
    cwd,
    env: { ...process.env, PATH, PWD: cwd, LOCKSTEP_TURN: turn.id, LOCKSTEP_PROMPT: prompt },
    // In its own group, so that Ctrl-C reaches us alone and is never taken for a result.
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const exited = new Promise<number | null>((resolve) => child.on('exit', resolve));
  const closed = new Promise((resolve) => child.on('close', resolve));
  await once(child, 'spawn');
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', onOutput);
  const signalAll = (signal: NodeJS.Signals): void => {
    try {
      process.kill(-(child.pid ?? Number.NaN), signal);
    } catch {
      // All have ended.
    }
  };
  return {
    exited,
    async end() {
      signalAll('SIGTERM');
      await within(TERM_GRACE_SECONDS, exited);
      signalAll('SIGKILL');
      // What left the group may still hold its streams.
      if ((await within(OUTPUT_GRACE_SECONDS, closed)) === EXPIRED) for (const stream of child.stdio) stream?.destroy();
    },
  };
}

function ownCommand(): string[] {
  return import.meta.url.endsWith('.ts')
    ? [process.execPath, ...process.execArgv, packagePath('src/cli/main.ts')]
    : [process.execPath, packagePath('dist/cli/main.js')];
}
