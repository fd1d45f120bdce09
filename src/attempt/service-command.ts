import { readFile } from 'node:fs/promises';
import type { Duplex } from 'node:stream';
import { InfrastructureError, InputError, messageOf } from '../instance/errors.ts';
import type { ServiceState, Services, Session } from '../sandbox/sandbox.ts';
import { SERVICE_COMMAND } from '../sandbox/session.ts';
import { quote } from '../sandbox/shell-words.ts';
import { packagePath } from '../store/package.ts';

/** The agent can write anything to the pipe. */
const MAX_LINE = 1024;
const REQUEST = /^(\d{1,10}) (list|restart|log) (.*)$/;

export interface ServiceAnswer {
  status: number;
  text: string;
}

function headline({ name, ok, problem }: ServiceState): string {
  return `${name} ${ok ? 'is healthy' : `is not healthy: ${problem}`}`;
}

/** What every agent is told, by its tool or in its shell. */
export async function askAbout(services: Services, action: string, name: string): Promise<ServiceAnswer> {
  try {
    if (action === 'list') return { status: 0, text: (await services.states()).map(headline).join('\n') };
    const state = await (action === 'restart' ? services.restart(name) : services.state(name));
    return { status: state.ok || action === 'log' ? 0 : 1, text: `${headline(state)}. Its log:\n${state.log}` };
  } catch (error) {
    if (error instanceof InputError) return { status: 2, text: error.message };
    throw error;
  }
}

/** Puts `lockstep-service` in the session, and answers it until the session ends. Gives a check that throws what failed. */
export async function offerServiceCommand(session: Session): Promise<() => void> {
  const desk = quote(`${session.scratch}/service-desk`);
  const source = await readFile(packagePath('assets/agents/service.sh'), 'utf8');
  const content = Buffer.from(source.replace('\n', () => `\ndesk=${desk}\n`));
  await session.write(session.scratch, [{ path: SERVICE_COMMAND, content, kind: 'executable' }]);
  // Requests come out of the pipe, and each answer goes in as a command that writes its file.
  const channel = await session.channel(
    `mkdir -p ${desk} && cd ${desk} && mkfifo requests && echo $$ >pid || { echo failed; exit; }
     exec 3<>requests; echo ready; cat <&3 & exec sh`,
  );
  const lines = linesOf(channel.on('error', () => {}));
  if ((await lines.next()).value !== 'ready') throw new InfrastructureError('the image lacks mkfifo');
  let failure: unknown;
  const serve = async (): Promise<void> => {
    for await (const line of lines) {
      const [, id, action = '', name = ''] = REQUEST.exec(line) ?? [];
      if (!id) continue;
      const { status, text } = await askAbout(session.services, action, name).catch((error: unknown) => {
        failure ??= error;
        return { status: 3, text: messageOf(error) };
      });
      const answer = quote(`${status}\n${text.replaceAll('\0', '').trimEnd()}\n`);
      await new Promise((done) => channel.write(`printf %s ${answer} >next && mv next answer-${id}\n`, done));
    }
  };
  // The channel breaks when the session ends.
  serve().catch(() => {});
  return () => {
    if (failure) throw failure;
  };
}

async function* linesOf(channel: Duplex): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of channel) {
    const lines = (rest + String(chunk)).split('\n');
    rest = (lines.pop() ?? '').slice(0, MAX_LINE);
    yield* lines;
  }
}
