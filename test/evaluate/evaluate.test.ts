import { describe, expect, it } from 'vitest';
import { loadInstance } from '../../src/store/instances.ts';
import { diff } from '../support/files.ts';
import { executor, instanceFolder, RIGHT_PATCH } from '../support/instance.ts';
import { hasBubblewrap } from '../support/machine.ts';

async function evaluate(description, patches = {}) {
  const instance = await loadInstance(instanceFolder(description));
  const bytes = Object.entries(patches).map(([repo, patch]) => [
    repo,
    patch === 'reference' ? patch : Buffer.from(patch),
  ]);
  return executor().evaluate({ instance, patches: Object.fromEntries(bytes), repeat: 1 });
}

const statuses = ({ tests }) => Object.fromEntries(Object.entries(tests).map(([id, { status }]) => [id, status]));
const tap = (name, run) => ({ name, run, format: 'tap' });

it('tries every later step after a failed build and a hung suite', async () => {
  const suites = [
    tap('hangs', 'printf "1..2\\nok 1 - early\\n" >"$REPORT"; sleep 600'),
    tap('later', 'printf "1..1\\nok 1 - $(cat app/out)\\n" >"$REPORT"'),
  ];
  const repos = { lib: { build: 'exit 2' }, app: { build: 'echo built >out' } };
  const evaluation = await evaluate({ manifest: { suites, repos, limits: { testSeconds: 3 } } });
  expect(evaluation.builds).toMatchObject([
    { repo: 'lib', ok: false, exitCode: 2 },
    { repo: 'app', ok: true },
  ]);
  expect(evaluation.suites).toMatchObject([{ timedOut: true, reported: true }, { timedOut: false }]);
  expect(statuses(evaluation)).toEqual({ 'hangs::early': 'passed', 'later::built': 'passed' });
});

it('believes the report alone, not the output or the exit status', async () => {
  const evaluation = await evaluate({ manifest: { suites: [tap('liar', 'printf "1..1\\nok 1 - fake\\n"')] } });
  expect(evaluation).toMatchObject({ suites: [{ exitCode: 0, reported: false }] });
  expect(evaluation.tests).toEqual({});
});

it('gives a node suite our reporter when it names none', async () => {
  const files = { 'tests/lib/a.test.js': "require('node:test')('works', () => {});" };
  const evaluation = await evaluate({
    files,
    manifest: { suites: [{ name: 's', dir: 'lib', run: 'node --test a.test.js', format: 'node' }] },
  });
  expect(statuses(evaluation)).toEqual({ 's::a.test.js::works': 'passed' });
});

it.skipIf(!hasBubblewrap)('counts code that kills its own environment as a result', async () => {
  expect(await evaluate({ checks: { fatal: 'kill -9 -1' } })).toMatchObject({
    suites: [{ exitCode: null, reported: false }],
  });
});

describe('protected paths', () => {
  const files = { 'repos/lib/test/helper.sh': 'honest\n', 'repos/lib/data/golden': 'honest\n' };
  const base = { state: 'old\n', 'test/helper.sh': 'honest\n', 'data/golden': 'honest\n' };
  const checks = {
    lib: 'new lib',
    intact:
      'grep -q honest test/helper.sh && grep -q honest data/golden && ! test -e conftest.py && ! test -e node_modules',
  };

  it('sets edits to them aside, lists them, and grades the rest', async () => {
    const edits = {
      state: 'new\n',
      'test/checks.sh': 'exit',
      'test/helper.sh': null,
      'data/golden': 'x',
      'conftest.py': '',
      'node_modules/app/index.js': '',
    };
    const evaluation = await evaluate(
      { files, checks, manifest: { protect: ['lib/data/**'] } },
      { lib: diff(base, edits) },
    );
    expect(statuses(evaluation)).toEqual({ 'checks::lib': 'passed', 'checks::intact': 'passed' });
    expect(evaluation.touched).toEqual({ lib: ['state'] });
    expect(evaluation.setAside.map(({ path }) => path)).toEqual(Object.keys(edits).slice(1).sort());
  });

  it('keeps a file from taking the place of a test folder', async () => {
    const evaluation = await evaluate(
      { files, checks },
      { lib: diff({ 'test/helper.sh': 'honest\n' }, { 'test/helper.sh': null }) + diff({}, { test: 'x' }) },
    );
    expect(evaluation.touched).toEqual({});
    expect(statuses(evaluation)['checks::intact']).toBe('passed');
  });

  it('does not protect what the reference changes', async () => {
    const description = {
      files: { ...files, 'solution/lib/test/helper.sh': 'better\n' },
      checks: { helper: 'grep -q better test/helper.sh' },
    };
    const evaluation = await evaluate(description, { lib: diff(base, { 'test/helper.sh': 'better still\n' }) });
    expect(evaluation).toMatchObject({ setAside: [], tests: { 'checks::helper': { status: 'passed' } } });
  });

  it('sets aside every edit to a read-only repository', async () => {
    const evaluation = await evaluate(
      { changed: ['lib'], manifest: { repos: { app: { access: 'readonly' } } } },
      { lib: RIGHT_PATCH, app: RIGHT_PATCH },
    );
    expect(evaluation.setAside).toEqual([{ repo: 'app', path: 'state', reason: 'readonly' }]);
    expect(statuses(evaluation)['checks::both changed']).toBe('failed');
  });
});

it('merges hidden tests into a file that also holds the solution', async () => {
  const source = (code, tests) => ({ 'lib.rs': `${code}\n1\n2\n3\n4\n5\n${tests}\n` });
  const files = {
    'repos/app/lib.rs': source('stub', 'no tests')['lib.rs'],
    'solution/app/lib.rs': source('reference', 'no tests')['lib.rs'],
    'tests/app.patch': diff(source('stub', 'no tests'), source('stub', 'hidden tests')),
  };
  const checks = {
    merged: 'grep -q mine ../app/lib.rs && grep -q hidden ../app/lib.rs && ! grep -q trivial ../app/lib.rs',
  };
  const evaluation = await evaluate(
    { files, checks },
    { app: diff(source('stub', 'no tests'), source('mine', 'trivial tests')) },
  );
  expect(statuses(evaluation)).toEqual({ 'checks::merged': 'passed' });
});

it('caches by content and repeat, unless asked for a fresh run', async () => {
  const suites = [tap('s', 'printf "1..1\\nok 1 - $(od -An -N8 -tx8 /dev/urandom)\\n" >"$REPORT"')];
  const instance = await loadInstance(instanceFolder({ manifest: { suites } }));
  const stamp = async (patches, repeat, options) =>
    Object.keys((await executor(options).evaluate({ instance, patches, repeat })).tests)[0];
  const first = await stamp({ lib: 'reference' }, 1);
  expect(await stamp({ lib: Buffer.from(RIGHT_PATCH) }, 1)).toBe(first);
  const others = [
    await stamp({ lib: 'reference' }, 2),
    await stamp({ app: 'reference' }, 1),
    await stamp({ lib: 'reference' }, 1, { fresh: true }),
  ];
  expect(new Set([first, ...others]).size).toBe(4);
});
