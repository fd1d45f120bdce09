import type { Duplex, Readable, Writable } from 'node:stream';
import type Docker from 'dockerode';

const HEADER_BYTES = 8;

/** Splits the engine's multiplexed stream. Unlike dockerode's own splitter, it lets a slow reader slow the source. */
export function demultiplex(source: Readable, stdout: Writable, stderr: Writable): void {
  let header: Buffer = Buffer.alloc(0);
  let target = stdout;
  let remaining = 0;
  for (const sink of [stdout, stderr]) sink.on('drain', () => source.resume());
  source.on('data', (chunk: Buffer) => {
    for (let offset = 0; offset < chunk.length; ) {
      const part = chunk.subarray(offset, offset + (remaining || HEADER_BYTES - header.length));
      offset += part.length;
      if (remaining > 0) {
        remaining -= part.length;
        if (!target.write(part)) source.pause();
        continue;
      }
      header = Buffer.concat([header, part]);
      if (header.length < HEADER_BYTES) continue;
      target = header[0] === 2 ? stderr : stdout;
      remaining = header.readUInt32BE(4);
      header = Buffer.alloc(0);
    }
  });
  const finish = (): void => {
    stdout.end();
    stderr.end();
  };
  source.once('end', finish).once('close', finish).on('error', finish);
}

/** dockerode's own `attach` sends its options as a body, which the container would read as input. */
export function attach(container: Docker.Container): Promise<Duplex> {
  const request = {
    path: `/containers/${container.id}/attach?`,
    method: 'POST',
    options: { stream: true, stdin: true, stdout: true, stderr: true },
    file: Buffer.alloc(0),
    isStream: true,
    hijack: true,
    statusCodes: { 404: 'no such container', 500: 'server error' },
  };
  return new Promise((resolve, reject) => {
    container.modem.dial(request, (error: Error | null, socket: Duplex) => (error ? reject(error) : resolve(socket)));
  });
}
