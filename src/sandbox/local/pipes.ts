import { execFile } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { Socket } from 'node:net';
import path from 'node:path';
import { Duplex } from 'node:stream';
import { promisify } from 'node:util';
import { randomId } from '../../store/files.ts';

/** A folder of the host's, and where a session sees it. It is read-only there, so no pipe can be swapped for a link. */
export interface PipeFolder {
  host: string;
  inside: string;
}

/** A two-way stream over a pair of named pipes. `connect` resolves once the session has opened its ends of both. */
export async function openPipes(
  folder: PipeFolder,
  connect: (input: string, output: string) => Promise<unknown>,
): Promise<Duplex> {
  const id = randomId();
  const pairIn = (dir: string): [string, string] => [path.join(dir, `${id}.in`), path.join(dir, `${id}.out`)];
  const [input, output] = pairIn(folder.host);
  await mkdir(folder.host, { recursive: true });
  await promisify(execFile)('mkfifo', [input, output]);
  const open = (file: string, mode: number): number => openSync(file, mode | constants.O_NONBLOCK);
  // A pipe cannot be opened for writing until it has a reader.
  const standIn = open(input, constants.O_RDONLY);
  const [writing, reading] = [open(input, constants.O_WRONLY), open(output, constants.O_RDONLY)];
  try {
    await connect(...pairIn(folder.inside));
  } catch (error) {
    for (const fd of [writing, reading]) closeSync(fd);
    throw error;
  } finally {
    closeSync(standIn);
    for (const file of [input, output]) await rm(file, { force: true });
  }
  const readable = new Socket({ fd: reading, writable: false });
  // A command that has stopped reading may still have something to say.
  const writable = new Socket({ fd: writing, readable: false }).on('error', () => {});
  const channel = new Duplex({
    read: () => readable.resume(),
    write: (chunk: Buffer, _encoding, done) => writable.write(chunk, () => done()),
    final(done) {
      writable.destroy();
      done();
    },
    destroy(error, done) {
      for (const end of [readable, writable]) end.destroy();
      done(error);
    },
  });
  readable.on('data', (chunk) => channel.push(chunk) || readable.pause());
  readable.on('error', () => {}).on('close', () => channel.push(null));
  return channel;
}
