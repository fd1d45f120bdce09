import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { InfrastructureError } from '../../instance/errors.ts';
import { randomId } from '../../store/files.ts';
import type { ShellProcess } from '../driver.ts';
import { type Limits, watch } from './watchdog.ts';

const SESSION_VARIABLE = 'LOCKSTEP_SESSION';

export interface LocalShell extends ShellProcess {
  memoryKills(): number;
}

/** Starts `bwrap ... sh`, or a bare `sh`, with only these variables. */
export async function startShell(
  argv: string[],
  env: Record<string, string>,
  cwd: string,
  limits?: Limits,
): Promise<LocalShell> {
  const [program = 'sh', ...args] = argv;
  const mark = randomId();
  // In its own group, so that Ctrl-C reaches us alone and is never taken for a result.
  const child = spawn(program, args, {
    cwd,
    env: { ...env, [SESSION_VARIABLE]: mark },
    detached: true,
  });
  await once(child, 'spawn').catch((error: Error) => {
    throw new InfrastructureError(`could not start ${program}: ${error.message}`);
  });
  const exited = once(child, 'exit');
  const bare = args.length === 0;
  let killed: Promise<void> | undefined;
  const killAll = async (): Promise<void> => {
    stopWatching?.();
    killQuietly(-(child.pid ?? Number.NaN));
    if (bare) await killMarked(mark);
    await exited;
    for (const stream of child.stdio) stream?.destroy();
  };
  const kill = (): Promise<void> => (killed ??= killAll());
  let memoryKills = 0;
  const events = { end: () => void kill(), onMemoryKill: () => void memoryKills++ };
  const stopWatching = limits && child.pid ? watch(child.pid, limits, events) : undefined;
  return {
    stdin: child.stdin,
    stdout: child.stdout,
    stderr: child.stderr,
    memoryKills: () => memoryKills,
    kill,
    diagnose: async () => {
      // Nothing inside can signal bubblewrap itself.
      if (!bare && !killed && child.signalCode)
        throw new InfrastructureError(`the sandbox was ended by ${child.signalCode}`);
    },
  };
}

function killQuietly(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}

/** With no process namespace, a session's processes are known by the variable that they inherit. */
async function killMarked(mark: string): Promise<void> {
  for (const pid of await readdir('/proc').catch(() => [])) {
    const environ = /^\d+$/.test(pid) ? await readFile(`/proc/${pid}/environ`).catch(() => undefined) : undefined;
    if (environ?.includes(`${SESSION_VARIABLE}=${mark}`)) killQuietly(Number(pid));
  }
}
