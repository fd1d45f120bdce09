import { LockstepError } from '../instance/errors.ts';
import { changedRepos, type Instance, referenceFor } from '../instance/instance.ts';
import type { Verification } from '../instance/verification.ts';
import type { Executor } from '../jobs/executor.ts';
import { SetupError } from '../sandbox/setup.ts';
import { referenceFault } from '../verify/verdict.ts';
import { verifyInstance } from '../verify/verify.ts';
import type { Draft } from './draft.ts';
import { withInstance } from './instance-folder.ts';
import { during, StepFailure } from './outcome.ts';

export interface TryOptions {
  cacheDir: string;
  executor: Executor;
}

/** Runs the draft's setup, and gives its warnings. A machine that has no sandbox for it can still write the instance. */
export function trySetup(draft: Draft, { cacheDir, executor }: TryOptions): Promise<string[]> {
  const prepare = async (instance: Instance): Promise<string[]> => {
    try {
      return (await executor.prepare(instance)).warnings;
    } catch (error) {
      if (error instanceof SetupError || !(error instanceof LockstepError)) throw error;
      return [`its setup was not tried: ${error.message}`];
    }
  };
  return during('setup', () => withInstance(draft.files, cacheDir, prepare));
}

/** Fails unless the reference builds and its suites report. */
export function tryReference(draft: Draft, { cacheDir, executor }: TryOptions): Promise<void> {
  const evaluate = async (instance: Instance): Promise<void> => {
    const evaluation = await executor.evaluate({ instance, patches: referenceFor(changedRepos(instance)), repeat: 1 });
    const fault = referenceFault([evaluation]);
    if (fault) throw new StepFailure('verify', `with all patches, ${fault.summary}`, fault.detail);
  };
  return during('setup', () => withInstance(draft.files, cacheDir, evaluate));
}

export function tryVerify(draft: Draft, { cacheDir, executor }: TryOptions): Promise<Verification> {
  return during('verify', () => withInstance(draft.files, cacheDir, (instance) => verifyInstance(instance, executor)));
}
