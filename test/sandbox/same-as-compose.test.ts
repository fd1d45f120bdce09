import { execFile } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { randomId } from '../../src/store/files.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { folder } from '../support/files.ts';
import { executor, instanceFolder } from '../support/instance.ts';
import { hasDocker, IMAGE, lacks } from '../support/machine.ts';

/**
 * Each service says what it finds. Lockstep's own two additions are left out of the variables. No unknown name is looked
 * up, since Docker 20.10 takes seconds to give up on one.
 */
const REPORT = `echo "$(uname -n)" >>/order/log
echo "user $(id -u) $(id -G) in $PWD"
printf 'argument <%s>\\n' "$@"
env | grep -vE '^(WORKSPACE|LOCKSTEP_HOST_[A-Z]*|HOSTNAME)=' | sort
for place in /stage /shared /conf /new /code /scratch /run/secrets/* /setting /var/tmp; do
  [ -e $place ] || continue
  [ -w $place ] && echo "$place is writable"
  find $place -maxdepth 1 -type f | sort | xargs -r grep -H ''
done
stat -c '%n %a %u' /run/secrets/token 2>/dev/null
for name in db the-db primary $LINKED; do getent ahostsv4 $name >/dev/null && echo "$name resolves"; done
grep pinned /etc/hosts
[ -z "$LINKED" ] || getent ahostsv4 db | sed -n '1s/^[0-9]*.[0-9]*.[0-9]*/db is at NET/p' | cut -c-14
echo "started after: $(xargs </order/log)"
echo "from $(uname -n)" 2>/dev/null >/shared/note
touch /scratch/up
[ "$1" = once ] || exec sleep 600
`;

/** An engine has a subnet only once, so each side gets its own. */
const filesOn = (NET) => ({
  'report.sh': REPORT,
  '.env': 'MODE=strict\nTOKEN=from-dot-env\nCOMPOSE_PROFILES=web\n',
  'api.env': 'PASSWORD=pa#ss\nHOST=db\nURL=http://${HOST}/x\nQUOTED="a\\nb" # comment\nexport LATE=1\n',
  'conf/a': 'a setting\n',
  'shared/seed': 'seed\n',
  'password.txt': 'hunter2\n',
  'image/Dockerfile': `FROM ${IMAGE} AS first\nARG WORD\nENV GONE=1\nCOPY . /stage\nRUN echo $WORD >/stage/word\nFROM first\nRUN false\n`,
  'image/.dockerignore': 'left-out\n',
  'image/left-out': 'x\n',
  'base.yaml': `services:
  base:
    entrypoint: [sh, /report.sh]
    init: true
    volumes: ["./report.sh:/report.sh:ro", "order:/order"]
    tmpfs: /scratch:mode=1777
    healthcheck: { test: test -e /scratch/up, interval: 200ms, retries: "\${R:-300}" }
`,
  'more/compose.yaml': `services:
  db:
    extends: { file: ../base.yaml, service: base }
    image: ${IMAGE}
    hostname: primary
    networks: { default: { ipv4_address: ${NET}.2 } }
    container_name: the-db
    volumes: ["../shared:/shared"]
    read_only: true
    secrets: [password]
secrets: { password: { file: ../password.txt } }
`,
  'compose.yaml': `include: [more/compose.yaml]
services:
  migrate:
    extends: { file: base.yaml, service: base }
    build: { context: image, target: first, args: { WORD: "\${MODE}" } }
    hostname: migrate
    command: once "a\\nb" 'c d' $$HOME
    environment: [GONE]
    volumes: ["./shared:/shared", "./conf:/conf:ro", "./not-yet:/new"]
    depends_on: { db: { condition: service_healthy } }
  api:
    extends: { file: base.yaml, service: base }
    image: ${IMAGE}
    hostname: api
    profiles: [web]
    working_dir: /code
    group_add: ["44"]
    links: ["db:store"]
    extra_hosts: ["pinned:127.0.0.9"]
    env_file: [{ path: api.env }, { path: absent.env, required: false }]
    environment: [DEBUG, "MODE=\${MODE:-lax}", TOKEN, LINKED=store]
    volumes: ["./shared:/shared:ro", "./repos/lib:/code"]
    secrets: [{ source: token, uid: "7", mode: 0440 }]
    configs: [setting]
    deploy: { resources: { limits: { memory: 200m } } }
    depends_on: { migrate: { condition: service_completed_successfully } }
  debug: { image: ${IMAGE}, profiles: [debug] }
networks: { default: { ipam: { config: [{ subnet: ${NET}.0/28 }] } } }
volumes: { order: { name: "lockstep-test-${randomId()}" } }
secrets: { token: { environment: TOKEN } }
configs: { setting: { content: "mode=\${MODE}" } }
`,
  'compose.override.yaml': `services:
  guest:
    image: ${IMAGE}
    init: true
    user: "1000:50"
    command: sh -c 'id; echo "$$0"' "it's"
`,
});

/** What Compose starts is kept off the host's network, as what Lockstep starts is. */
const CLOSED = `services: { db: &closed { dns: 127.0.0.1, dns_search: . }, migrate: *closed, api: *closed }
networks: { default: { internal: true, driver_opts: { com.docker.network.bridge.inhibit_ipv4: "true" } } }`;

function composeIn(cwd, names, closed) {
  const { PATH, DOCKER_HOST, DOCKER_CONFIG } = process.env;
  const env = { PATH, DOCKER_HOST, DOCKER_CONFIG, DOCKER_BUILDKIT: '0' };
  const files = [...names, `${folder({ closed })}/closed`];
  const project = ['--project-name', `same-${randomId()}`, ...files.flatMap((file) => ['--file', file])];
  const compose = async (...args) =>
    (await promisify(execFile)('docker-compose', [...project, ...args], { cwd, env })).stdout;
  onTestFinished(async () => {
    // Docker 20.10 can panic if a container is removed just as its health check starts, so the checks end first.
    await compose('stop', '--timeout', '0');
    await compose('down', '--volumes', '--rmi', 'local');
  });
  return compose;
}

async function logsFromCompose(cwd) {
  const compose = composeIn(cwd, ['compose.yaml', 'compose.override.yaml'], CLOSED);
  await compose('up', '--detach', '--pull', 'never', 'guest');
  await compose('up', '--wait', '--pull', 'never', 'api');
  const names = (await compose('config', '--services')).trim().split('\n');
  return Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await compose('logs', '--no-log-prefix', name)])),
  );
}

it.skipIf(!hasDocker || lacks('docker-compose'))(
  'starts the same variables, mounts, names, users and commands as Compose, in the same order',
  async () => {
    const instance = await loadInstance(instanceFolder({ files: filesOn(`10.214.${randomInt(256)}`) }));
    const [theirs, { services }] = await Promise.all([
      logsFromCompose(instanceFolder({ files: filesOn(`10.215.${randomInt(256)}`) })),
      executor({ sandbox: 'docker' }).evaluate({ instance, patches: {}, repeat: 1 }),
    ]);
    expect(services.filter(({ ok }) => !ok)).toEqual([]);
    expect(Object.fromEntries(services.map(({ name, log }) => [name, log]))).toEqual(theirs);
    for (const line of [
      'PASSWORD=pa#ss',
      '/shared/note:from migrate',
      'store resolves',
      'db is at NET.2',
      'after: primary migrate api',
    ]) {
      expect(theirs.api).toContain(line);
    }
  },
);

/** A probe writes down how it was run. The service shows that in its log, and ends if the probe is to fail. */
const PROBED = {
  'image/Dockerfile': `FROM ${IMAGE}
COPY probe main /
SHELL ["/bin/bash", "-c"]
HEALTHCHECK --interval=1h --retries=2 CMD sh /probe image "$0"
USER 1000
WORKDIR /var
CMD ["sh", "/main"]
`,
  'image/probe': `echo "$* $(id -u) $PWD $WORD" >/tmp/next; mv /tmp/next /tmp/probed
until [ -e /tmp/shown ]; do sleep 0.05; done
[ "$1" != failing ]`,
  'image/main': `until [ -e /tmp/probed ]; do sleep 0.05; done
cat /tmp/probed; touch /tmp/shown
grep -q failing /tmp/probed && sleep 0.5 && exit 1
exec sleep 600`,
  'compose.yaml': `x-probed: &probed { build: image, init: true, environment: [WORD=set] }
services:
  inherited: { <<: *probed, healthcheck: { interval: 200ms } }
  words: { <<: *probed, scale: 2, healthcheck: { test: [CMD-SHELL, 'sh /probe "$$0" "$$1"', a, b], interval: 200ms } }
  failing: { <<: *probed, healthcheck: { test: [CMD, sh, /probe, failing, $$WORD], interval: 200ms } }
  disabled: { <<: *probed, healthcheck: { disable: true } }
`,
};

/** Compose's `ps` asks for state and health apart, and shows a container that ends in between as running with no check. */
const STATE =
  '{{index .Config.Labels "com.docker.compose.service"}} {{.State.Status}} {{with index .State "Health"}}{{.Status}}{{end}}';

it.skipIf(!hasDocker || lacks('docker-compose'))(
  'runs the same health checks as Compose, to the same end',
  async () => {
    const names = ['inherited', 'words', 'failing', 'disabled'];
    const closed = `services: { ${names.map((name) => `${name}: { network_mode: none }`)} }`;
    const compose = composeIn(instanceFolder({ files: PROBED }), ['compose.yaml'], closed);
    const fromCompose = async () => {
      await compose('up', '--detach', '--pull', 'never');
      const containers = (await compose('ps', '--all', '--quiet')).trim().split('\n');
      let states = [];
      do {
        const { stdout } = await promisify(execFile)('docker', ['inspect', '--format', STATE, ...containers]);
        states = stdout.split('\n').map((line) => line.trim());
      } while (states.some((line) => line.endsWith('running starting')));
      const outcomeOf = async (name) => ({
        name,
        ok: states.includes(`${name} running healthy`) || states.includes(`${name} running`),
        log: await compose('logs', '--no-log-prefix', name),
      });
      return Promise.all(names.map(outcomeOf));
    };
    const instance = await loadInstance(instanceFolder({ files: PROBED }));
    const [theirs, { services }] = await Promise.all([
      fromCompose(),
      executor({ sandbox: 'docker' }).evaluate({ instance, patches: {}, repeat: 1 }),
    ]);
    expect(services).toMatchObject(theirs);
    expect(theirs.map(({ ok, log }) => [ok, log])).toEqual([
      [true, 'image /bin/sh 1000 /var set\n'],
      [true, 'a b 1000 /var set\n'.repeat(2)],
      [false, 'failing $WORD 1000 /var set\n'],
      [true, ''],
    ]);
  },
);
