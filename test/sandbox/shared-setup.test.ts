import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { SHARING } from '../../src/languages/shared/toolchain.ts';
import { contentsOf, trimCache } from '../../src/sandbox/room.ts';
import { randomId } from '../../src/store/files.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { folder } from '../support/files.ts';
import { executor, instanceFolder } from '../support/instance.ts';
import { inEachSandbox } from '../support/machine.ts';
import { startRegistry } from './tls-registry.ts';

afterEach(() => vi.unstubAllEnvs());

const LARGE = 2_000_000;
const withSetup = (setup, env) =>
  loadInstance(instanceFolder({ repos: ['lib'], manifest: { environment: { setup, env } } }));

function outputIn(jobs, instance, script) {
  return jobs.withWorkbench(instance, async ({ environment }) => {
    const session = await environment.open({ signal: jobs.signal });
    return (await session.exec(script, { timeoutSeconds: 120 }).finally(() => session.close())).log.trim().split('\n');
  });
}

inEachSandbox('setups in the %s sandbox', (sandbox) => {
  test('share a toolchain and a download, which neither can alter for the other, until they are evicted', async () => {
    const [registry, cacheDir] = [await startRegistry(), folder()];
    vi.stubEnv('SSL_CERT_FILE', path.join(folder({ 'ca.pem': registry.certificate }), 'ca.pem'));
    vi.stubEnv('LOCKSTEP_MIRROR_EXAMPLE', registry.url);
    const fetch = `import urllib.request as r; print(r.urlopen("${registry.url}/a-1.0.tgz").read().decode())`;
    const start = [
      `# ${randomId()}`,
      ...[SHARING.unless, '[ -n "$WORKSPACE" ] ||', SHARING.begin, 'echo needless >>tool', SHARING.end],
      ...[SHARING.unless, 'FITS ||', SHARING.begin],
      `[ -e tool ] || { echo "made with '$MINE' and '$(ls)'" >tool; head -c ${LARGE} /dev/urandom >large; }`,
      SHARING.end,
      `no_proxy= NO_PROXY= https_proxy=$LOCKSTEP_DOWNLOADS python3 -c '${fetch}' >download`,
    ].join('\n');
    const first = await withSetup(`${start.replace('FITS', '[ 1 = 2 ]')}\necho poison >>tool`, { MINE: 'poison' });
    const second = await withSetup(start.replace('FITS', '[ 1 = 3 ]'));
    const jobs = executor({ sandbox, cacheDir, concurrency: 1 });
    const look = 'cksum <large; cat download tool; echo "[$LOCKSTEP_DOWNLOADS]"';

    const [sum, ...seen] = await outputIn(jobs, first, look);
    expect(seen).toEqual(['/a-1.0.tgz 1', "made with '' and ''", 'poison', '[]']);
    const clean = [sum, '/a-1.0.tgz 1', "made with '' and ''", '[]'];
    expect(await outputIn(jobs, second, look)).toEqual(clean);
    expect((await contentsOf(cacheDir)).filter(({ bytes }) => bytes > LARGE)).toHaveLength(1);

    // The executor still holds the second, and with it the toolchain.
    const { removed } = await trimCache(cacheDir, 1);
    expect(removed.filter(({ kind }) => /environments|images/.test(kind))).toHaveLength(1);
    expect(await outputIn(jobs, second, look)).toEqual(clean);
    expect((await outputIn(jobs, first, look)).slice(0, 2)).toEqual([sum, '/a-1.0.tgz 2']);
    registry.close();
  });
});

test('npm trusts the shared downloads, although an npmrc names certificates of its own', async () => {
  const registry = await startRegistry('localhost');
  vi.stubEnv('SSL_CERT_FILE', path.join(folder({ 'ca.pem': registry.certificate }), 'ca.pem'));
  const instance = await withSetup(
    [
      `cd "$(mktemp -d)"; echo '${registry.certificate}' >own.pem; echo "cafile=$PWD/own.pem" >.npmrc`,
      `npm ping --registry ${registry.url} --https-proxy "$LOCKSTEP_DOWNLOADS" --noproxy none --fetch-retries 0`,
    ].join('\n'),
  );
  await expect(executor({ sandbox: 'local', cacheDir: folder() }).prepare(instance)).resolves.toBeDefined();
  registry.close();
});

test("a setup's output is shown and logged while it runs, with no secret, and each warning is kept once", async () => {
  const steps = [];
  const jobs = executor({
    cacheDir: folder(),
    secrets: { TOKEN: 'very-secret' },
    onStep: (_, step) => steps.push(step),
  });
  const warn = 'echo "lockstep: warning: mind this"';
  const instance = await withSetup(`seq 20000; ${warn}; ${warn}; seq 20000; echo "using $TOKEN"; sleep 1.5`);
  expect((await jobs.prepare(instance)).warnings).toEqual(['mind this']);
  const [, log] = /log: (.*)\)/.exec(steps.join('\n'));
  expect(readFileSync(log, 'utf8')).toMatch(/^1\n2\n.*\n20000\nusing \[secret\]\n$/s);
  expect(steps).toContain('setup: using [secret]');
});
