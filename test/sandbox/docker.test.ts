import Docker from 'dockerode';
import { describe, expect, it } from 'vitest';
import { OWNER_LABEL } from '../../src/sandbox/docker/engine.ts';
import { randomId } from '../../src/store/files.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { lockstep, startLockstep } from '../support/command.ts';
import { dockerResourcesOf } from '../support/engine.ts';
import { folder } from '../support/files.ts';
import { executor, instanceFolder } from '../support/instance.ts';
import { hasDocker, IMAGE } from '../support/machine.ts';

const SLEEPER = { 'compose.yaml': 'services: { api: { command: sleep 600 } }' };

async function evaluate(description) {
  const instance = await loadInstance(instanceFolder(description));
  return executor({ sandbox: 'docker' }).evaluate({ instance, patches: {}, repeat: 1 });
}

/** Starts a verify whose suite hangs, and waits until its service is up. */
async function startHangingVerify() {
  const dir = instanceFolder({ checks: { hangs: 'sleep 600' }, files: SLEEPER });
  const started = startLockstep(['verify', dir, '--sandbox', 'docker', '--concurrency', '1']);
  const running = async () =>
    (await dockerResourcesOf(started.child.pid)).filter(({ State }) => State === 'running').length;
  await expect.poll(running, { timeout: 200_000, interval: 300 }).toBe(2);
  return started;
}

describe.skipIf(!hasDocker)('the Docker sandbox', () => {
  it('has an init process and a limit on processes', async () => {
    const checks = {
      init: 'grep -q init /proc/1/comm',
      limit: 'cat /sys/fs/cgroup/pids/pids.max /sys/fs/cgroup/pids.max | grep -qx 2048',
    };
    const { tests } = await evaluate({ checks });
    expect(Object.values(tests)).toEqual([{ status: 'passed' }, { status: 'passed' }]);
    expect(await dockerResourcesOf(process.pid)).toEqual([]);
  });

  it('builds Dockerfiles without the answers, and copies in the files that a service mounts', async () => {
    const { services, tests } = await evaluate({
      checks: { 'no answers': 'test -d /context/repos && ! test -e /context/solution && ! test -e /context/tests' },
      manifest: { environment: { image: undefined, dockerfile: 'Dockerfile' } },
      files: {
        Dockerfile: `FROM ${IMAGE}\nCOPY . /context\n`,
        'db/Dockerfile': `FROM ${IMAGE}\nCMD cat /init/seed.sql /conf/a /workspace/lib/state && touch /data/up && sleep 600\nHEALTHCHECK CMD test -e /data/up\n`,
        'seed.sql': 'seed\n',
        'conf/a': 'conf\n',
        'compose.yaml':
          'services: { db: { build: db, volumes: ["./seed.sql:/init/seed.sql:ro", "./conf:/conf", "data:/data"] } }\nvolumes: { data: }',
      },
    });
    expect(tests).toEqual({ 'checks::no answers': { status: 'passed' } });
    expect(services).toMatchObject([{ name: 'db', ok: true, log: 'seed\nconf\nold\n' }]);
    expect(await dockerResourcesOf(process.pid)).toEqual([]);
  });

  it('lets a service use a repository that the agent cannot see', async () => {
    const instance = await loadInstance(
      instanceFolder({
        repos: ['lib', 'oracle'],
        changed: ['lib'],
        manifest: { repos: { oracle: { access: 'hidden' } } },
        files: {
          'compose.yaml':
            'services: { api: { command: sh -c "cp oracle/state seen; sleep 600", healthcheck: { test: test -e seen } } }',
        },
      }),
    );
    const agent = { kind: 'command', command: 'ls -A oracle; cat seen' };
    expect((await executor({ sandbox: 'docker' }).attempt({ instance, agent })).log).toBe('old\n');
  });

  it('leaves nothing behind when interrupted', async () => {
    const { child, done } = await startHangingVerify();
    child.kill('SIGINT');
    expect((await done).status).toBe(130);
    expect(await dockerResourcesOf(child.pid)).toEqual([]);
  });

  it("cleans up after a killed process, and leaves other people's volumes alone", async () => {
    const docker = new Docker();
    const [Name, Labels] = [randomId(), { [OWNER_LABEL]: 'another-machine-1' }];
    await docker.createVolume({ Name, Labels });
    const { child, done } = await startHangingVerify();
    child.kill('SIGKILL');
    await done;
    expect((await lockstep(['clean'])).status).toBe(0);
    expect(await dockerResourcesOf(child.pid)).toEqual([]);
    await expect(docker.getVolume(Name).remove()).resolves.toBeDefined();
  });

  it('gives the verdict error for a missing image, where auto falls back aloud', async () => {
    const dir = instanceFolder({ manifest: { environment: { image: 'lockstep-test:absent' } } });
    const strict = await lockstep(['verify', dir, '--sandbox', 'docker', '--json']);
    expect(strict).toMatchObject({ status: 3, json: { instances: [{ verdict: 'error' }] } });
    expect(strict.stderr).toContain('lockstep-test:absent is missing');
    const auto = await lockstep(['verify', dir, '--repeat', '1', '--allow-unisolated']);
    expect(auto).toMatchObject({ status: 0, stderr: expect.stringContaining('Using the local sandbox') });
  });
});

it('says once, and without a stack, that there is no engine', async () => {
  const env = { DOCKER_HOST: `unix://${folder()}/none.sock` };
  const { status, stderr } = await lockstep(['verify', instanceFolder(), '--sandbox', 'docker'], { env });
  expect(status).toBe(3);
  expect(stderr).toMatch(/^example: error: no Docker engine answers at [^\n]*\n$/);
});
