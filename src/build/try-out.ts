import { reliancesOf } from '../analysis/reliances/index.ts';
import { sourcesOf } from '../audit/clarity/check.ts';
import { proberOn, probesOf } from '../audit/clarity/probes/index.ts';
import type { Probe } from '../audit/clarity/probes/probe.ts';
import { materialOf } from '../audit/material.ts';
import { LockstepError } from '../instance/errors.ts';
import { statusOf } from '../instance/evaluation.ts';
import { changedRepos, type Instance, referenceFor } from '../instance/instance.ts';
import type { Verification } from '../instance/verification.ts';
import type { Executor } from '../jobs/executor.ts';
import type { LocalExecutor } from '../jobs/local-executor.ts';
import { SetupError } from '../sandbox/setup.ts';
import { type VerifyOptions, verifyInstance } from '../verify/verify.ts';
import type { Draft } from './draft.ts';
import { withInstance } from './instance-folder.ts';
import { during } from './outcome.ts';
import { guessesIn, lists, withEvidence, withoutGuesses } from './task/evidence.ts';
import type { Description } from './task/index.ts';

export interface TryOptions {
  cacheDir: string;
  executor: Executor;
  onProgress?: ((text: string) => void) | undefined;
}

export const NOT_TRIED = 'its setup was not tried';

/** Runs the draft's setup, and gives its warnings. A machine that has no sandbox for it can still write the instance. */
export function trySetup(draft: Draft, { cacheDir, executor }: TryOptions): Promise<string[]> {
  const prepare = async (instance: Instance): Promise<string[]> => {
    try {
      return (await executor.prepare(instance)).warnings;
    } catch (error) {
      if (error instanceof SetupError || !(error instanceof LockstepError)) throw error;
      return [`${NOT_TRIED}: ${error.message}`];
    }
  };
  return during('setup', () => withInstance(draft.files, cacheDir, prepare));
}

/** The task, with its interface made to agree with what the tests do on altered references. */
export function tryTask(
  draft: Draft,
  { task, sections, render }: Description,
  { cacheDir, executor, onProgress }: TryOptions & { executor: LocalExecutor },
): Promise<{ task: string; notes: string[] }> {
  const unchecked = (why: string) => ({ task, notes: [`task.md was not checked by running the tests: ${why}`] });
  const check = async (instance: Instance) => {
    const bench = await executor.workbench(instance);
    const material = await materialOf(bench);
    const sources = await sourcesOf(material);
    const reading = { task: render(withoutGuesses(sections)), base: material.base };
    const probes = await probesOf(reading, sources, reliancesOf(sources.reference, sources.tests));
    if (probes.length === 0) return { task, notes: [] };
    // Twice, since a test that is flaky, or has the time in its name, would seem to need everything.
    const patches = referenceFor(changedRepos(instance));
    const runs = await Promise.all([1, 2].map((repeat) => executor.evaluate({ instance, patches, repeat })));
    const passing = Object.keys(runs[0]?.tests ?? {}).filter((id) =>
      runs.every((run) => statusOf(run, id) === 'passed'),
    );
    if (passing.length === 0) return unchecked('none passes with all patches');
    const isListed = (probe: Probe): boolean => guessesIn(sections).some((listed) => lists(listed, probe));
    let done = 0;
    const report = (): void => onProgress?.(`${instance.id}: checking the task, ${++done} evaluations`);
    const { outcomes } = await proberOn(bench, material, passing, executor, report)(probes, isListed);
    const untried = [...outcomes.values()].filter(({ is }) => is === 'untried').length;
    const notes =
      untried > 0 ? [`${untried} names and values that the tests may rely on went untried: see "lockstep audit"`] : [];
    return { task: render(withEvidence(sections, outcomes)), notes };
  };
  return during('task', () =>
    withInstance(draft.files, cacheDir, (instance) => executor.keeping(instance, () => check(instance))).catch(
      (error: unknown) => {
        if (!(error instanceof LockstepError)) throw error;
        return unchecked(error.message);
      },
    ),
  );
}

export function tryVerify(
  draft: Draft,
  { cacheDir, executor, onProgress }: TryOptions,
  how?: VerifyOptions,
): Promise<Verification> {
  const verify = (instance: Instance): Promise<Verification> =>
    verifyInstance(instance, executor, {
      ...how,
      onProgress: (done, total) => onProgress?.(`${instance.id}: verifying, ${done}/${total} evaluations`),
    });
  return during('verify', () => withInstance(draft.files, cacheDir, verify));
}
