import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import type Docker from 'dockerode';
import { InfrastructureError } from '../../instance/errors.ts';
import { packFiles } from '../archive.ts';
import { call } from './engine.ts';
import { Project, readBaseFile } from './project.ts';
import { demultiplex } from './streams.ts';

const SECONDS = 60;

/** Runs a container with the settings that every run gives one. Its image is empty, so nothing is pulled. */
export async function runTrialContainer(docker: Docker): Promise<void> {
  const project = new Project(docker, await readBaseFile());
  try {
    const Image = project.imageName('trial');
    const [repo, tag] = Image.split(':');
    const empty = Readable.from(packFiles([{ path: 'empty', content: Buffer.from(Image) }]));
    await call('make an image', docker.importImage(empty, { repo, tag }).then(text), SECONDS);
    // The one program there is the init process that the engine adds, which starts itself once more.
    const container = await project.create('trial', [], {
      Image,
      Entrypoint: ['/proc/self/exe', '--version'],
      HostConfig: { Memory: 64 * 1024 ** 2 },
    });
    await call('start a container', container.start(), SECONDS);
    const { StatusCode } = await call<{ StatusCode: number }>('run a container', container.wait(), SECONDS);
    if (StatusCode === 0) return;
    let said = '';
    const output = new PassThrough().on('data', (chunk) => (said += chunk));
    demultiplex(
      Readable.from(await call('read a log', container.logs({ stdout: true, stderr: true }))),
      output,
      output,
    );
    await finished(output);
    throw new InfrastructureError(`the engine answers, but a container ends with status ${StatusCode}: ${said.trim()}`);
  } finally {
    await project.down();
  }
}
