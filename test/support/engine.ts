import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import Docker from 'dockerode';
import { onTestFinished } from 'vitest';
import { OWNER_LABEL } from '../../src/sandbox/docker/engine.ts';
import { folder } from './files.ts';

/** The containers, networks and volumes that a process of Lockstep has. */
export async function dockerResourcesOf(pid) {
  const docker = new Docker();
  const filters = { label: [OWNER_LABEL] };
  const all = [
    ...(await docker.listContainers({ all: true, filters })),
    ...(await docker.listNetworks({ filters })),
    ...((await docker.listVolumes({ filters })).Volumes ?? []),
  ];
  return all.filter(({ Labels }) => Labels[OWNER_LABEL].endsWith(`-${pid}`));
}

/** A second address for the tests' engine. `cut` breaks the connections made through it, as a network would. */
export async function lineToEngine() {
  const { socketPath, host, port } = new Docker().modem;
  const open = new Set();
  const server = createServer({ allowHalfOpen: true }, (client) => {
    const engine = connect({ ...(socketPath ? { path: socketPath } : { host, port }), allowHalfOpen: true });
    for (const socket of [client, engine]) open.add(socket.on('error', () => {}));
    client.pipe(engine).pipe(client);
  });
  const address = `${folder()}/engine.sock`;
  await once(server.listen(address), 'listening');
  const cut = () => {
    for (const socket of open) socket.destroy();
  };
  onTestFinished(() => {
    cut();
    server.close();
  });
  return { env: { DOCKER_HOST: `unix://${address}` }, cut };
}
