import { once } from 'node:events';
import { lstat, mkdir, readdir } from 'node:fs/promises';
import { connect } from 'node:net';
import path from 'node:path';
import { codeOf, InfrastructureError } from '../../instance/errors.ts';
import { removeTree, unlessMissing } from '../../store/files.ts';

const TURN_ID = /^[0-9a-f]{12}$/;
/** A turn younger than this may be about to listen. */
const SETTLED_MS = 60_000;

/**
 * Where this user's turns are. It follows no variable, since an editor starts its tools with few of them,
 * and a socket's path holds only about 100 bytes.
 */
export async function turnsFolder(dir = `/tmp/lockstep-turns-${process.getuid?.()}`): Promise<string> {
  await mkdir(dir, { mode: 0o700 }).catch((error: unknown) => {
    if (codeOf(error) !== 'EEXIST') throw error;
  });
  const found = await lstat(dir);
  if (!found.isDirectory() || found.uid !== process.getuid?.() || found.mode & 0o077) {
    const problem = `${dir} must be a folder that only you can open, since turns are reached through it. Remove it.`;
    throw new InfrastructureError(problem, { lasting: true });
  }
  return dir;
}

export function isTurnId(text: string): boolean {
  return TURN_ID.test(text);
}

/** With those that a killed process left. */
export async function turnIds(): Promise<string[]> {
  return (await readdir(await turnsFolder())).filter(isTurnId);
}

export async function socketOf(id: string): Promise<string> {
  return path.join(await turnsFolder(), id, 'socket');
}

/** Makes the folder of a new turn, and removes those whose process was killed. */
export async function makeTurnFolder(id: string): Promise<string> {
  for (const other of await turnIds()) {
    const socket = await socketOf(other);
    if (await isDead(socket)) await removeTree(path.dirname(socket));
  }
  const dir = path.dirname(await socketOf(id));
  await mkdir(dir, { mode: 0o700 });
  return dir;
}

async function isDead(file: string): Promise<boolean> {
  const made = (await unlessMissing(lstat(file)))?.mtimeMs;
  if (made === undefined || Date.now() - made < SETTLED_MS) return false;
  const socket = connect(file);
  const refusal = await once(socket, 'connect').then(() => undefined, codeOf);
  socket.destroy();
  return refusal === 'ECONNREFUSED';
}
