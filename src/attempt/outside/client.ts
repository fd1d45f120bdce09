import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { codeOf, InfrastructureError, InputError, messageOf } from '../../instance/errors.ts';
import { defaultCacheDir } from '../../store/cache.ts';
import { isTurnId, socketOf, turnIds } from './address.ts';
import { messagesOf, type OpenTurn, type Reply, type Request, type Results, send } from './protocol.ts';

/** A process that was suspended accepts a connection and says nothing. */
const DESCRIBE_MS = 30_000;

class Forbidden extends InfrastructureError {}

export interface Listeners {
  /** The next piece waits for this one. */
  onOutput?(chunk: Buffer): unknown;
  /** A shell has begun, and its input goes over this connection. */
  onShell?(socket: Socket, hasTerminal: boolean): void;
  /** Aborting hangs up, which stops the command. */
  signal?: AbortSignal;
}

/** Asks one thing of an open turn. */
export async function ask<R extends Request>(
  id: string,
  request: R,
  { onOutput, onShell, signal }: Listeners = {},
): Promise<Results[R['do']]> {
  const socket = await reach(id, signal);
  try {
    send(socket, request);
    for await (const reply of messagesOf(socket) as AsyncIterable<Reply>) {
      if ('result' in reply) return reply.result as Results[R['do']];
      if ('error' in reply) throw new (reply.infrastructure ? InfrastructureError : InputError)(reply.error);
      if ('output' in reply) await onOutput?.(Buffer.from(reply.output, 'base64'));
      else onShell?.(socket, reply.terminal);
    }
    signal?.throwIfAborted();
    throw new InfrastructureError(`the turn ${id} is over: the process that held it has ended`);
  } finally {
    socket.destroy();
  }
}

async function reach(id: string, signal: AbortSignal | undefined): Promise<Socket> {
  const notOpen = new InputError(
    `there is no open turn "${id}": it is finished, or it never was one of yours. \`lockstep turn list\` shows the open ones.`,
  );
  if (!isTurnId(id)) throw notOpen;
  const socket = connect({ path: await socketOf(id), signal });
  await once(socket, 'connect').catch((error: unknown) => {
    signal?.throwIfAborted();
    if (codeOf(error) !== 'EPERM' && codeOf(error) !== 'EACCES') throw notOpen;
    throw new Forbidden(`this process may not connect to the turn ${id}: ${messageOf(error)}`);
  });
  return socket.on('error', () => {});
}

/** This user's open turns. Those of processes with another cache are only counted. */
export async function listTurns(): Promise<{ turns: OpenTurn[]; elsewhere: number }> {
  const describe = (id: string): Promise<Results['describe'] | undefined> =>
    ask(id, { do: 'describe' }, { signal: AbortSignal.timeout(DESCRIBE_MS) }).catch((error: unknown) => {
      // One that is over is no news, but a terminal that may not open sockets must say so.
      if (error instanceof Forbidden) throw error;
      return undefined;
    });
  const open = (await Promise.all((await turnIds()).map(describe))).flatMap((each) => each ?? []);
  const turns = open.filter(({ cache }) => cache === defaultCacheDir()).map(({ turn }) => turn);
  const place = ({ instance, repo, trial }: OpenTurn): string => `${instance} ${repo} ${trial}`;
  turns.sort((a, b) => place(a).localeCompare(place(b), 'en', { numeric: true }));
  return { turns, elsewhere: open.length - turns.length };
}
