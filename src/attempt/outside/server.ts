import { once } from 'node:events';
import { chmod } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { InputError, messageOf } from '../../instance/errors.ts';
import { messagesOf, type Request, type Results, requestSchema, send } from './protocol.ts';

/** Of output that a client has not read yet. Past it, output is left out, so that a flood cannot fill our memory. */
const MAX_UNREAD_BYTES = 64 * 1024 * 1024;

/** The other end of one request. */
export interface Caller {
  /** Aborted when it hangs up. */
  gone: AbortSignal;
  /** What it sends after its request. */
  messages: AsyncIterable<unknown>;
  output(chunk: Buffer): void;
  beginShell(hasTerminal: boolean): void;
}

export type Answer = (request: Request, caller: Caller) => Promise<Results[keyof Results]>;

/** Answers requests on a socket. The function that it gives stops that, and waits for the answers under way. */
export async function serve(file: string, answer: Answer): Promise<() => Promise<void>> {
  const sockets = new Set<Socket>();
  const answering = new Set<Promise<void>>();
  const accept = async (socket: Socket): Promise<void> => {
    sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
    const messages = messagesOf(socket);
    const caller = callerAt(socket, messages);
    const first = await messages.next();
    if (first.done) return void socket.destroy();
    const replying = reply(socket, first.value, caller, answer);
    answering.add(replying);
    await replying;
    answering.delete(replying);
  };
  const server = createServer((socket) => void accept(socket));
  await once(server.listen(file), 'listening');
  await chmod(file, 0o600);
  return async () => {
    server.close();
    await Promise.all(answering);
    // A client that reads slowly, or says nothing, must not keep the process.
    for (const socket of sockets) socket.end().unref();
  };
}

async function reply(socket: Socket, message: unknown, caller: Caller, answer: Answer): Promise<void> {
  try {
    const request = requestSchema.safeParse(message).data;
    if (!request) throw new InputError('the turn does not know this request. Use the Lockstep that started it.');
    const result = await answer(request, caller);
    caller.output(Buffer.alloc(0));
    send(socket, { result });
  } catch (error) {
    send(socket, { error: messageOf(error), infrastructure: !(error instanceof InputError) });
  }
  socket.end();
}

function callerAt(socket: Socket, messages: AsyncIterable<unknown>): Caller {
  const gone = new AbortController();
  for (const event of ['end', 'close']) socket.on(event, () => gone.abort());
  let leftOut = 0;
  const pass = (chunk: Buffer): void => send(socket, { output: chunk.toString('base64') });
  return {
    gone: gone.signal,
    messages,
    // An empty chunk closes the output.
    output(chunk) {
      if (chunk.length > 0 && socket.writableLength > MAX_UNREAD_BYTES) {
        leftOut += chunk.length;
        return;
      }
      if (leftOut > 0) pass(Buffer.from(`\n[${leftOut} bytes left out]\n`));
      leftOut = 0;
      if (chunk.length > 0) pass(chunk);
    },
    beginShell: (terminal) => send(socket, { terminal }),
  };
}
