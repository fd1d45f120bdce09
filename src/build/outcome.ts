import { EXIT, LockstepError, messageOf } from '../instance/errors.ts';
import { BuildError } from '../languages/shared/ecosystem.ts';
import { SetupError } from '../sandbox/setup.ts';

export type BuildStep = 'fetch' | 'split' | 'task' | 'plan' | 'setup' | 'verify' | 'write';

/** Why a candidate did not become an instance. */
export class StepFailure extends Error {
  override readonly name = 'StepFailure';
  readonly step: BuildStep;
  readonly log: string;
  /** A candidate that is no good is a result. Bad input and a failed machine are not. */
  readonly exitCode: number;

  constructor(step: BuildStep, message: string, log = '', exitCode: number = EXIT.done) {
    super(message);
    this.step = step;
    this.log = log;
    this.exitCode = exitCode;
  }

  /** Another recipe could help: this is neither bad input nor a machine that could run nothing. */
  get isRepairable(): boolean {
    return this.exitCode === EXIT.done || (this.step === 'setup' && this.log !== '');
  }
}

/** Names the step in whatever goes wrong. Even a fault of ours on one odd repository must not end the batch. */
export async function during<T>(step: BuildStep, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (error instanceof StepFailure) throw error;
    if (error instanceof BuildError) throw new StepFailure(step, error.message);
    if (error instanceof LockstepError) {
      throw new StepFailure(step, error.message, error instanceof SetupError ? error.log : '', error.exitCode);
    }
    throw new StepFailure(step, messageOf(error), error instanceof Error ? error.stack : '', EXIT.infrastructure);
  }
}
