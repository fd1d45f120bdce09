import fc from 'fast-check';
import { expect, it } from 'vitest';
import { confirmed, shortagesOf } from '../../src/evaluate/confirm.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { executor, instanceFolder } from '../support/instance.ts';
import { inEachSandbox } from '../support/machine.ts';

const step = { exitCode: 0, timedOut: false, seconds: 1, log: '' };
const execution = (more = {}) => ({ format: 1, builds: [], services: [], suites: [], tests: {}, seconds: 1, ...more });
const failing = (message) => execution({ tests: { 's::t': { status: 'failed', message } } });

it.for([
  'Error: Timeout of 2000ms exceeded. For async tests and hooks, ensure "done()" is called',
  'thrown: "Exceeded timeout of 5000 ms for a test.',
  'Error: Test timed out in 5000ms.',
  'Failed: Timeout >30.0s',
  'subprocess.TimeoutExpired: Command x',
  'java.lang.OutOfMemoryError: Java heap space',
  'MemoryError',
  'FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory',
  'signal: killed',
])('takes "%s" for a shortage', (message) => {
  expect(shortagesOf(failing(message))).toEqual(['the test s::t']);
});

it('takes no plain failure for one', () => {
  const message = 'AssertionError: 1 !== 2\n    at Timeout._onTimeout (a.js:1:1)\n    get(url, timeout=5)';
  expect(shortagesOf(failing(message))).toEqual([]);
  expect(shortagesOf(execution({ builds: [{ ...step, repo: 'a', ok: false, exitCode: 2 }] }))).toEqual([]);
});

it('counts one real run, whose every shortage was seen twice, or the best of three that all ran short', async () => {
  const names = ['a', 'b', 'c'];
  const runOf = (short, seconds) =>
    execution({
      seconds,
      tests: Object.fromEntries(
        names.map((name) => [
          name,
          short.includes(name) ? { status: 'failed', message: 'timed out' } : { status: 'passed' },
        ]),
      ),
    });
  const three = fc.array(fc.subarray(names), { minLength: 3, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(three, async (shortages) => {
      let made = 0;
      const { seconds: chosen } = await confirmed(async () => runOf(shortages[made], made++));
      const seen = shortages.slice(0, made);
      const isBorneOut = (name) => seen.filter((short) => short.includes(name)).length > 1;
      expect(made === 1).toBe(shortages[0].length === 0);
      if (seen.some((short) => short.length === 0)) expect(seen[chosen]).toEqual([]);
      if (!seen[chosen].every(isBorneOut)) expect(seen.filter((short) => short.length > 0)).toHaveLength(3);
    }),
    { seed: 1 },
  );
});

inEachSandbox('in %s, a run that is short of time or memory once', (sandbox) => {
  const once = (script) => `[ ! -e /run/lockstep/first ] || { ${script}; }`;

  /** Only the first environment has the file that `once` looks for. */
  async function evaluateTwice(description) {
    const instance = await loadInstance(instanceFolder(description));
    const own = executor({ sandbox });
    const { environment } = await own.workbench(instance);
    const { open } = environment;
    let opened = 0;
    environment.open = async (options) => {
      const session = await open(options);
      if (opened++ === 0) await session.write(session.scratch, [{ path: 'first', content: Buffer.from('') }]);
      return session;
    };
    const job = { instance, patches: { lib: 'reference', app: 'reference' }, repeat: 1 };
    const evaluation = await own.evaluate(job);
    expect(await executor({ sandbox }).evaluate(job)).toEqual(evaluation);
    return evaluation;
  }

  it('is neither scored nor cached when a build and a suite were paused', async () => {
    const pause = once('kill -STOP $$');
    const manifest = { repos: { app: { build: pause } }, limits: { testSeconds: 3 } };
    expect(await evaluateTwice({ checks: { paused: pause }, manifest })).toMatchObject({
      builds: [{ ok: true }],
      tests: { 'checks::paused': { status: 'passed' } },
      unconfirmed: expect.arrayContaining(['the build of app', 'the suite checks']),
    });
  });

  // In Docker, a service does not share the session's files.
  if (sandbox === 'local')
    it('nor when a service was late', async () => {
      const compose = `services: { api: { command: sleep 600, healthcheck: { test: "${once('false')}" } } }`;
      const description = { files: { 'compose.yaml': compose }, manifest: { limits: { testSeconds: 3 } } };
      expect(await evaluateTwice(description)).toMatchObject({
        services: [{ ok: true }],
        unconfirmed: expect.arrayContaining(['the service api']),
      });
    });

  it('nor when a process was killed for memory without a word', async () => {
    const greedy = once('sh -c "tail /dev/zero; exit 1" 2>/dev/null');
    expect(await evaluateTwice({ checks: { greedy }, manifest: { limits: { memory: '64m' } } })).toMatchObject({
      tests: { 'checks::greedy': { status: 'passed' } },
      unconfirmed: ['the suite checks'],
    });
  });
});
