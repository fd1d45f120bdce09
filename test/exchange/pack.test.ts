import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { pack } from '../../src/api/pack.ts';
import { openInstances } from '../../src/api/paths.ts';
import { audit, classify, report, run, verify } from '../../src/index.ts';
import { sha256 } from '../../src/store/files.ts';
import { startRegistry as startTlsRegistry } from '../sandbox/tls-registry.ts';
import { lockstep } from '../support/command.ts';
import { commit, folder, git, writeFiles } from '../support/files.ts';
import { executor, instanceFolder } from '../support/instance.ts';
import { hasBubblewrap, inEachSandbox, lacks } from '../support/machine.ts';
import { release, startRegistry } from '../support/npm-registry.ts';

afterEach(() => vi.unstubAllEnvs());

const local = { sandbox: 'local' };
const outFile = () => path.join(folder(), 'bench.pack');
const single = (manifest, more) =>
  instanceFolder({ repos: ['lib'], manifest: { kind: 'single', ...manifest }, ...more });
const stranger = (more) => ({ cacheDir: folder(), out: folder(), ...more });

async function packed(dirs, options = {}) {
  await verify(dirs, { sandbox: options.sandbox ?? 'local', repeat: 1 });
  return pack(dirs, { name: 'bench', tag: '1.0', out: outFile(), ...local, ...options });
}

/** All of a pack's bytes, once they are uncompressed. */
function textOf(file) {
  const script = 'tar -xOf "$0" pack.json && tar -xOf "$0" --wildcards "*.tar.gz" | gunzip';
  return execFileSync('sh', ['-c', script, file], { maxBuffer: 2 ** 28 }).toString('latin1');
}

/** What a script prints in the environment that someone with an empty cache gets from a pack. */
async function seenBy(file, script, sandbox = 'auto') {
  const notices = [];
  const options = { cacheDir: folder(), sandbox, onNotice: (text) => notices.push(text) };
  const [instance] = await openInstances([file], options);
  const jobs = executor(options);
  const log = await jobs.withWorkbench(instance, async ({ environment }) => {
    const session = await environment.open({ signal: jobs.signal });
    return (await session.exec(script, { timeoutSeconds: 60 }).finally(() => session.close())).log.trim();
  });
  return { log, notices };
}

function toolIn(dir, name) {
  chmodSync(path.join(writeFiles(dir, { [name]: '#!/bin/sh\n' }), name), 0o755);
  return `${dir}:${process.env.PATH}`;
}

describe.skipIf(!hasBubblewrap)('a pack of two instances of one repository', () => {
  const clone = folder();
  const MIT = JSON.stringify({ name: 'lib', license: 'MIT' });
  const first = commit(clone, { state: 'old\n', 'package.json': MIT });
  git(clone, ['tag', 'v1']);
  const second = commit(clone, { notes: 'second' });
  const later = commit(clone, { state: 'new\n' });
  git(clone, ['tag', 'v3']);
  const pinned = (id, sha) =>
    single({
      id,
      repos: { lib: { path: undefined, url: clone, commit: sha } },
      metadata: { source: `${clone}/notes` },
    });
  const dirs = [pinned('early', first), pinned('late', second)];
  let made, next;

  beforeAll(async () => {
    await verify(dirs, { ...local, repeat: 1 });
    await audit(dirs[0], { ...local, only: 'clarity' });
    const flags = ['--name', 'bench', '--tag', '1.0', '--out', outFile(), '--sandbox', 'local', '--json'];
    const result = await lockstep(['pack', ...dirs, ...flags]);
    expect(result.status, result.stderr).toBe(0);
    made = result.json;
    next = await pack(dirs, { name: 'bench', tag: '1.1', out: outFile(), id: ['early'], ...local });
    for (const dir of [clone, ...dirs]) rmSync(dir, { recursive: true });
  });

  test("holds the repository once, its licence and the audit, and nothing later or of its maker's", async () => {
    expect(made).toMatchObject({ instances: ['early', 'late'], digest: sha256(readFileSync(made.out)) });
    const text = textOf(made.out);
    for (const dir of [clone, ...dirs, process.env.LOCKSTEP_CACHE]) expect(text).not.toContain(dir);
    const [early] = await openInstances([made.out], { cacheDir: folder() });
    expect(early.frozen.packed).toMatchObject({
      licenses: { lib: 'MIT' },
      toolchains: { node: expect.stringMatching(/^[\d.]+$/) },
    });
    expect(JSON.parse(readFileSync(`${early.dir}/audit.json`, 'utf8')).digest).toBe(early.digest);
    const all = path.join(early.frozen.root, 'clones/all');
    const objects = git(all, ['cat-file', '--batch-all-objects', '--batch-check']);
    expect(objects.match(/^\w+(?= commit)/gm).sort()).toEqual([first, second].sort());
    expect(objects).not.toContain(later);
    expect(git(all, ['count-objects', '-v'])).toContain(`in-pack: ${objects.trim().split('\n').length}\npacks: 1`);
  });

  test('runs without them, shows an agent only the past, and is named by the run and its report', async () => {
    const command = `cd lib; test "$(git tag)" = v1 && ! git cat-file -e ${second} && echo new >state`;
    const how = stranger({ agent: { command } });
    const { trials } = await run(made.out, how);
    expect(trials.map(({ status }) => status)).toEqual(['resolved', 'unresolved']);
    expect((await classify(how.out, { cacheDir: folder(), instances: [made.out] })).trials).toHaveLength(2);
    const named = { name: 'bench', version: '1.0', digest: made.digest };
    expect(await report(how.out)).toMatchObject({
      runs: [{ packs: [named] }],
      notes: [expect.stringContaining(made.digest)],
    });
    await expect(run(next.out, how)).rejects.toThrow(/begun with different packs/);

    const other = stranger({ agent: 'reference', id: ['ear*'] });
    expect((await run(next.out, other)).summary).toMatchObject({ trials: 1, resolved: 1 });
    const { notes } = await report([how.out, other.out], { public: true });
    expect(notes[0]).toMatch(
      /different versions of bench \(1\.0, \w+; 1\.1, \w+\), so their scores are not comparable/,
    );
  });

  test('stays as it was packed, whatever is done with it', async () => {
    const cacheDir = folder();
    const [{ dir }] = await openInstances([next.out], { cacheDir });
    const before = readFileSync(`${dir}/verification.json`, 'utf8');
    expect(await verify(next.out, { cacheDir, repeat: 2 })).toMatchObject([{ verdict: 'valid', repeat: 2 }]);
    expect(readFileSync(`${dir}/verification.json`, 'utf8')).toBe(before);
    expect(await audit(next.out, { cacheDir, only: 'clarity' })).toMatchObject([{ id: 'early' }]);
    writeFiles(dir, { 'task.md': 'Easier.' });
    await expect(openInstances([next.out], { cacheDir })).rejects.toThrow(/no longer as its pack has it/);
  });
});

describe.skipIf(!hasBubblewrap)('packing', () => {
  test('freezes the graded tests: where the reference loses one, it is named and nothing is scored', async () => {
    vi.stubEnv('PATH', toolIn(folder(), 'rare-tool'));
    const { out } = await packed([single({}, { checks: { changed: 'new lib', 'has the tool': 'rare-tool' } })]);
    vi.unstubAllEnvs();
    const { summary, trials } = await run(out, stranger({ agent: 'reference' }));
    expect(summary).toMatchObject({ resolved: 0, errors: 1, passAt1: null });
    expect(trials[0].error).toMatch(/loses 1 of its 2 graded tests here: checks::has the tool \(failed\)/);
  });

  test('keeps a commit whose clone lacks a file', async () => {
    const clone = folder();
    const sha = commit(clone, { state: 'old\n', large: 'gone' });
    const blob = git(clone, ['rev-parse', 'HEAD:large']).trim();
    rmSync(`${clone}/.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`);
    const dir = single({ repos: { lib: { path: undefined, url: clone, commit: sha } } });
    const { out } = await packed([dir]);
    expect((await seenBy(out, 'ls lib')).log).toBe('state');
  });

  test('leaves the earlier file and nothing else when it is interrupted, or finds a secret', async () => {
    const dir = single({}, { files: { 'notes.txt': 'the key is hunter2-hunter2' } });
    const out = path.join(folder({ 'bench.pack': 'earlier' }), 'bench.pack');
    const controller = new AbortController();
    const onProgress = (text) => text.startsWith('writing') && controller.abort();
    await expect(packed([dir], { out, onProgress, signal: controller.signal })).rejects.toThrow(/abort/);
    await expect(packed([dir], { out, secrets: { KEY: 'hunter2-hunter2' } })).rejects.toThrow(
      /notes.txt holds a secret/,
    );
    expect(readdirSync(path.dirname(out))).toEqual(['bench.pack']);
    expect(readFileSync(out, 'utf8')).toBe('earlier');
  });

  test('locks what npm resolved, whatever registry the reader has and whatever came out since', async () => {
    const releases = ['1.0.0', '1.1.0'].map((version) => release({ name: 'dep', version }));
    const [makers, readers] = [await startRegistry(releases.slice(0, 1)), await startRegistry(releases)];
    onTestFinished(() => readers.close());
    const dir = single({ environment: { setup: 'npm install --prefix . --no-audit --no-update-notifier dep@^1' } });
    vi.stubEnv('npm_config_registry', makers.url.replace('//', '//maker:very-secret-word@'));
    const { out } = await packed([dir]);
    makers.close();
    expect(textOf(out)).not.toContain('very-secret-word');
    vi.stubEnv('npm_config_registry', readers.url);
    const { log, notices } = await seenBy(out, 'cat node_modules/dep/package.json');
    expect([JSON.parse(log).version, notices]).toEqual(['1.0.0', []]);
  });

  test.skipIf(lacks('curl'))('says what a setup fetched that the lock does not hold', async () => {
    const registry = await startTlsRegistry();
    onTestFinished(() => registry.close());
    vi.stubEnv('SSL_CERT_FILE', path.join(folder({ 'ca.pem': registry.certificate }), 'ca.pem'));
    // A HEAD of what the maker only fetched is answered from the lock.
    const more = `curl -sfI ${registry.url}/index && curl -sf ${registry.url}/extra >>got`;
    const setup = `curl -sf ${registry.url}/index >got; ! rare-tool || { ${more}; }`;
    const { out } = await packed([single({ environment: { setup } })]);
    vi.stubEnv('PATH', toolIn(folder(), 'rare-tool'));
    const { log, notices } = await seenBy(out, 'cat got');
    expect(log).toBe('/index 2/extra 1');
    expect(notices).toEqual([`example: setup asked for what the pack's lock does not hold: ${registry.url}/extra`]);
  });

  test.skipIf(lacks('curl'))("locks a toolchain that its maker's home would have spared the setup", async () => {
    const registry = await startTlsRegistry();
    onTestFinished(() => registry.close());
    vi.stubEnv('SSL_CERT_FILE', path.join(folder({ 'ca.pem': registry.certificate }), 'ca.pem'));
    const { PATH } = process.env;
    const home = folder();
    vi.stubEnv('HOME', home);
    vi.stubEnv('PATH', toolIn(`${home}/bin`, 'rare-tool'));
    const setup = `rare-tool || curl -sf ${registry.url}/toolchain >got`;
    const { out } = await packed([single({ environment: { setup } })]);
    vi.stubEnv('PATH', PATH);
    expect(await seenBy(out, 'cat got')).toMatchObject({ log: '/toolchain 1', notices: [] });
  });

  test("keeps the toolchains of its maker's home out of an environment", async () => {
    const home = folder();
    vi.stubEnv('HOME', home);
    vi.stubEnv('PATH', toolIn(`${home}/bin`, 'rare-tool'));
    const linking = (setup) => packed([single({ environment: { setup } })], { environments: true });
    const { out } = await linking('ln -s "$(command -v rare-tool || echo /bin/sh)" tool');
    expect(textOf(out)).not.toContain(home);
    await expect(linking('found=$(command -v rare-tool); ln -s "$found" tool')).rejects.toThrow(
      /which nobody else has/,
    );
  });

  test('with its environments, needs no setup', async () => {
    const setup = 'head -c 9000 /dev/urandom >lib/made; cp lib/made twin; touch -d @1000 twin; ln -s /bin/sh ~/shell';
    const dir = single({ environment: { setup } });
    const { out } = await packed([dir], { environments: true });
    const look = 'cksum <lib/made; echo >>lib/made; cksum <twin; stat -c %Y twin; readlink ~/shell';
    const [one, other] = [await seenBy(out, look), await seenBy(out, look)];
    expect(one).toEqual(other);
    expect(one.log).toMatch(/^(\d+ 9000\n)\1{1}1000\n\/bin\/sh$/);
    const how = stranger({ agent: { command: 'echo new >lib/state' } });
    expect((await run(out, how)).summary.resolved).toBe(1);
    expect(existsSync(`${how.cacheDir}/logs`)).toBe(false);
  });
});

inEachSandbox('a lock that was made in the %s sandbox', (sandbox) => {
  test('answers a shared step and the rest of the setup, once the registry has gone', async () => {
    const registry = await startTlsRegistry();
    vi.stubEnv('SSL_CERT_FILE', path.join(folder({ 'ca.pem': registry.certificate }), 'ca.pem'));
    vi.stubEnv('PIP_INDEX_URL', registry.url);
    const get = (name) =>
      `python3 -c 'import urllib.request as r; print(r.urlopen("'$PIP_INDEX_URL'/${name}").read().decode())' >${name}`;
    const setup = ['# lockstep: share', `[ -e tool ] || ${get('tool')}`, '# lockstep: end', get('index')].join('\n');
    const { out } = await packed([single({ environment: { setup: `# ${registry.url}\n${setup}` } })], { sandbox });
    registry.close();
    vi.unstubAllEnvs();
    expect(await seenBy(out, 'cat tool index')).toEqual({ log: '/tool 2\n/index 2', notices: [] });
  });
});
