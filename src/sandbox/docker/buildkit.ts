import type { Duplex, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import {
  type MethodDefinition,
  Server,
  ServerCredentials,
  type ServerDuplexStream,
  type sendUnaryData,
} from '@grpc/grpc-js';
import type Docker from 'dockerode';
import { randomId } from '../../store/files.ts';
import { call, dial } from './engine.ts';

// dockerode sends the context as the request's body, which BuildKit cannot read on the containerd image store of
// Docker 26. Docker's own client hands it over in a session, and so does this.

const UPLOAD = '/moby.upload.v1.Upload/Pull';
/** The engine drops a session that does not answer this. */
const HEALTH = '/grpc.health.v1.Health/Check';
const SERVING = Buffer.from([0x08, 0x01]);
const CHUNK_BYTES = 16_000;

/** Starts a build, and gives the engine's events. The session lasts until `signal` is aborted. */
export async function startBuildKit(
  docker: Docker,
  context: Readable,
  options: object,
  signal: AbortSignal,
): Promise<NodeJS.ReadableStream> {
  const session = randomId();
  const headers = {
    Upgrade: 'h2c',
    'X-Docker-Expose-Session-Uuid': session,
    'X-Docker-Expose-Session-Grpc-Method': [UPLOAD, HEALTH],
  };
  const socket = await call('start a build', dial<Duplex>(docker, { path: '/session', hijack: true, headers }));
  const server = new Server();
  server.addService(
    { upload: method(UPLOAD, true), health: method(HEALTH, false) },
    {
      upload: (stream: ServerDuplexStream<Buffer, unknown>) =>
        void pipeline(context, messagesOf, stream).catch(() => {}),
      health: (_: unknown, answer: sendUnaryData<Buffer>) => answer(null, SERVING),
    },
  );
  server.createConnectionInjector(ServerCredentials.createInsecure()).injectConnection(socket.on('error', () => {}));
  const end = (): void => {
    server.forceShutdown();
    socket.destroy();
  };
  if (signal.aborted) end();
  signal.addEventListener('abort', end);
  const _query = { ...options, version: '2', session, remote: `http://buildkit-session/${session}` };
  return dial(docker, { path: '/build?', options: { _query, _body: {} }, isStream: true, abortSignal: signal });
}

function method(path: string, streams: boolean): MethodDefinition<Buffer, Buffer> {
  const same = (bytes: Buffer): Buffer => bytes;
  const bytes = {
    requestSerialize: same,
    requestDeserialize: same,
    responseSerialize: same,
    responseDeserialize: same,
  };
  return { path, requestStream: streams, responseStream: streams, ...bytes };
}

/** Each has one field of bytes, whose length takes two bytes to write. */
async function* messagesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += CHUNK_BYTES) {
      const data = chunk.subarray(at, at + CHUNK_BYTES);
      yield Buffer.concat([Buffer.from([0x0a, 0x80 | (data.length & 0x7f), data.length >> 7]), data]);
    }
  }
}
