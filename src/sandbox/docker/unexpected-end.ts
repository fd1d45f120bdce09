import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type Docker from 'dockerode';
import { z } from 'zod';
import { InfrastructureError } from '../../instance/errors.ts';
import { EXPIRED, within } from '../deadline.ts';
import { call } from './engine.ts';

const WAIT_SECONDS = 15;

const eventSchema = z.object({
  Action: z.string(),
  Actor: z.object({ Attributes: z.object({ exitCode: z.string().optional() }) }),
});

/**
 * For a container whose shell has gone. Resolves only if the engine's own record shows that it was killed from inside,
 * which is a result. A restart empties that record, and so rejects, as do `docker stop` and a lost connection.
 */
export async function requireEndedFromInside(docker: Docker, container: Docker.Container): Promise<void> {
  const filters = { container: [container.id], event: ['kill', 'die'] };
  const events = (await call('keep a container running', docker.getEvents({ since: 1, filters }))) as Readable;
  const lines = createInterface({ input: events.on('error', () => {}) })[Symbol.asyncIterator]();
  const first = await within(WAIT_SECONDS, lines.next())
    .catch(() => EXPIRED)
    .finally(() => events.destroy());
  if (typeof first === 'symbol' || first.done) throw new InfrastructureError('the engine lost a running container');
  const { Action, Actor } = eventSchema.parse(JSON.parse(first.value));
  if (Action === 'kill') throw new InfrastructureError('a container was stopped from outside while it was in use');
  // The shell ends in peace only when its input closes.
  if (Actor.Attributes.exitCode === '0') throw new InfrastructureError('the connection to the engine was lost');
}
