import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { classifySubmissions, isRight } from '../../bench/labelled-submissions.ts';
import { FailingReferenceError, swapRounds } from '../../src/classify/blame.ts';
import { classify } from '../../src/classify/classify.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { packagePath } from '../../src/store/package.ts';
import { verifyInstance } from '../../src/verify/verify.ts';
import { lockstep } from '../support/command.ts';
import { diff, folder } from '../support/files.ts';
import { executor, instanceFolder, LOCAL, RIGHT_PATCH } from '../support/instance.ts';
import { startProvider } from '../support/provider.ts';

const saying = (state) => RIGHT_PATCH.replace('+new', `+${state}`);
const WRONG_PATCH = saying('wrong');

/** `blame` classifies patches given as text, and also counts the evaluations that it asked for. */
async function verified(options) {
  const instance = await loadInstance(instanceFolder(options));
  const real = executor();
  const verification = await verifyInstance(instance, real, { repeat: 1 });
  const { reference } = await real.prepare(instance);
  return async (texts, changes = {}) => {
    const patches = Object.fromEntries(
      Object.entries(texts).map(([repo, text]) => [repo, text === 'reference' ? reference[repo] : Buffer.from(text)]),
    );
    const evaluation = await real.evaluate({ instance, patches, repeat: 1 });
    const swaps = [];
    const counting = Object.assign(Object.create(real), {
      evaluate(job) {
        if (!job.fresh) swaps.push(job);
        return real.evaluate(job);
      },
    });
    const graded = { ...verification, tests: { ...verification.tests, ...changes } };
    const failure = await classify({ instance, verification: graded, patches, evaluation, executor: counting });
    return { ...failure, swaps: swaps.length };
  };
}

test('swaps are tried smallest first, each set once, in the order of names, and never 2^n of them', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.stringMatching(/^[a-z]{2}$/), { minLength: 1, maxLength: 8 }), (repos) => {
      const rounds = swapRounds(repos);
      const sets = rounds.flat();
      expect(new Set(sets.map(String)).size).toBe(sets.length);
      expect(sets.length).toBeLessThanOrEqual(2 * repos.length + 1);
      expect(sets.map(({ length }) => length)).toEqual(sets.map(({ length }) => length).sort());
      expect(sets.at(-1)).toEqual(repos.toSorted());
      for (const round of rounds) expect(round.map(String)).toEqual(round.map(String).sort());
    }),
  );
});

describe('blame', () => {
  test('among three repositories is the smallest set, found with no needless evaluation', async () => {
    const blame = await verified({ repos: ['c', 'b', 'a'] });
    const alsoRight = saying('new too');
    expect(await blame({ a: 'reference', b: WRONG_PATCH, c: 'reference' })).toMatchObject({ blame: ['b'], swaps: 0 });
    expect(await blame({ a: alsoRight, b: WRONG_PATCH, c: alsoRight })).toMatchObject({ blame: ['b'], swaps: 3 });
    expect(await blame({ a: WRONG_PATCH, b: alsoRight, c: WRONG_PATCH })).toMatchObject({
      blame: ['a', 'c'],
      swaps: 6,
    });
    expect(await blame({})).toMatchObject({ mode: 'no-change', blame: ['a', 'b', 'c'], swaps: 0 });
    expect(await blame({ a: RIGHT_PATCH, b: 'not a patch\n', c: WRONG_PATCH })).toMatchObject({
      mode: 'invalid-patch',
      blame: ['b', 'c'],
    });
    expect(await blame({ a: WRONG_PATCH, b: RIGHT_PATCH })).toMatchObject({
      mode: 'missed-repository',
      blame: ['a', 'c'],
    });
  });

  test('goes to the first name when either swap would do, and lists the other', async () => {
    const blame = await verified({
      checks: { agree: 'new lib && new app && ! { grep -q left state && grep -q right ../app/state; }' },
    });
    expect(await blame({ lib: saying('new left'), app: saying('new right') })).toMatchObject({
      mode: 'cross-repo-inconsistency',
      blame: ['app'],
      blameAlternatives: [['lib']],
    });
  });

  test('can fall on a repository that the reference leaves alone', async () => {
    const checks = { both: 'new lib && new app', untouched: 'grep -q old ../extra/state' };
    const blame = await verified({ repos: ['lib', 'app', 'extra'], changed: ['lib', 'app'], checks });
    expect(await blame({ lib: RIGHT_PATCH, app: RIGHT_PATCH, extra: WRONG_PATCH })).toMatchObject({
      mode: 'compatibility-regression',
      blame: ['extra'],
    });
  });

  test('does not count an edit that was set aside as touching its repository', async () => {
    const blame = await verified();
    const failure = await blame({ lib: RIGHT_PATCH, app: diff({}, { 'test/mine.sh': 'true\n' }) });
    expect(failure).toMatchObject({ mode: 'missed-repository', blame: ['app'] });
  });

  test('is not given when the whole reference lacks a test that it once passed', async () => {
    const blame = await verified();
    const vanished = { 'checks::gone': { role: 'guard', needs: [], joins: [] } };
    await expect(blame({ lib: WRONG_PATCH, app: RIGHT_PATCH }, vanished)).rejects.toThrow(FailingReferenceError);
  });

  test('and mode match the label of every submission of a bundled instance', async () => {
    const graded = await classifySubmissions(await loadInstance(packagePath('instances/log-redaction')), executor());
    expect(graded.length).toBeGreaterThan(5);
    expect(graded.filter((one) => !isRight(one))).toEqual([]);
  });
});

describe('lockstep classify', () => {
  async function gradedRun() {
    const instance = instanceFolder();
    const predictions = [RIGHT_PATCH, WRONG_PATCH].map((app, index) =>
      JSON.stringify({
        instance_id: 'example',
        model_name_or_path: `agent-${index}`,
        model_patch: { lib: RIGHT_PATCH, app },
      }),
    );
    const dir = folder({ 'predictions.jsonl': predictions.join('\n') });
    const out = path.join(dir, 'run');
    const { json } = await lockstep([
      'grade',
      path.join(dir, 'predictions.jsonl'),
      '--instances',
      instance,
      '--out',
      out,
      '--json',
      ...LOCAL,
    ]);
    return { instance, out, json, trialFile: path.join(out, 'trials', json.trials[1].id, 'trial.json') };
  }
  const stored = (file) => JSON.parse(readFileSync(file, 'utf8'));

  test('finds the modes again, stores what a model judges, and keeps them when the provider fails', async () => {
    const { out, json, trialFile } = await gradedRun();
    writeFileSync(trialFile, JSON.stringify({ ...stored(trialFile), failure: null }));
    const again = await lockstep(['classify', out, '--json', ...LOCAL]);
    expect(again.status).toBe(0);
    expect(again.json.trials).toEqual(json.trials);
    expect(json.trials[1].failure).toMatchObject({
      mode: 'incomplete-implementation',
      basis: 'heuristic',
      blame: ['app'],
    });

    const provider = await startProvider([
      JSON.stringify({ mode: 'cross-repo-inconsistency', reason: 'they differ' }),
      { status: 400 },
    ]);
    try {
      const ask = () => lockstep(['classify', out, '--model', 'openai/scripted', ...LOCAL], { env: provider.env });
      expect((await ask()).stdout).toContain(
        'cross-repo-inconsistency (model), blame app\n  openai/scripted judges: they differ',
      );
      expect(await ask()).toMatchObject({ status: 3, stderr: expect.stringContaining('is left as it was') });
      expect(stored(trialFile)).toMatchObject({ status: 'unresolved', failure: { basis: 'model' } });
    } finally {
      await provider.close();
    }
  });

  test('puts the same question to an agent, and sends back an answer that does not fit', async () => {
    const { out, trialFile } = await gradedRun();
    const answer = (mode) => `echo '{"mode":"${mode}","reason":"units"}' >"$LOCKSTEP_ANSWERS/answer.json"`;
    const ask = (command) => lockstep(['classify', out, '--agent', 'command', '--agent-command', command, ...LOCAL]);
    expect(await ask(answer('typo'))).toMatchObject({ status: 3, stderr: expect.stringContaining('in 3 tries') });
    expect(stored(trialFile).failure.basis).toBe('heuristic');

    const { stdout } = await ask(
      `grep -q submittedPatches "$LOCKSTEP_PROMPT" && ${answer('cross-repo-inconsistency')}`,
    );
    expect(stdout).toContain('cross-repo-inconsistency (model), blame app\n  command judges: units');
  });

  test('refuses a folder that is no run, and an instance that has changed or gone', async () => {
    const { instance, out } = await gradedRun();
    const refusal = async (dir) => {
      const { status, stderr } = await lockstep(['classify', dir, ...LOCAL]);
      return `${status} ${stderr}`;
    };
    expect(await refusal(instance)).toMatch(/^2 .*is not a run/);
    writeFileSync(path.join(instance, 'solution/app/state'), 'newer\n');
    expect(await refusal(out)).toMatch(/^2 .*has changed since this run/);
    rmSync(instance, { recursive: true });
    expect(await refusal(out)).toMatch(/^2 .*--instances/);
    expect((await lockstep(['classify', out, '--instances', instanceFolder(), ...LOCAL])).status).toBe(0);
  });
});
