import { call, connect } from '../../sandbox/docker/engine.ts';
import { Project, readBaseFile } from '../../sandbox/docker/project.ts';

export const DEFAULT_TOOLS_IMAGE = 'node:22-bookworm';

const HAS_TOOLS = `ldd "$(command -v git)" && ldd "$(command -v node)" && node -e 'process.exit(+(parseInt(process.versions.node) < 20))'`;

/** Whether the grader can take its Node and git from this image, which spares Harbor a second one. */
export async function hasTools(image: string): Promise<boolean> {
  const project = new Project(await connect(), await readBaseFile());
  try {
    const container = await project.create('tools', [], { Image: image, Entrypoint: ['sh', '-c', HAS_TOOLS], Cmd: [] });
    await call('start a container', container.start());
    return (await call<{ StatusCode: number }>('wait for a container', container.wait())).StatusCode === 0;
  } finally {
    await project.down();
  }
}
