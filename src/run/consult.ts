import type { AgentSetup, Attempt, AttemptWatcher, Question } from '../attempt/job.ts';
import { InputError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import type { Executor } from '../jobs/executor.ts';
import type { Allowance } from '../model/allowance.ts';

export interface Consultation {
  /** The text of each file that the agent left in `$LOCKSTEP_ANSWERS`, by its path there. It may have left none. */
  answers: Record<string, string>;
  attempt: Attempt;
}

export function checkCanAnswer({ agent: { kind } }: AgentSetup): void {
  if (kind === 'reference' || kind === 'none') throw new InputError(`the agent ${kind} cannot write an answer`);
}

/** Puts a question to any agent, in an ordinary turn with the repositories at their base. */
export async function consult(
  executor: Executor,
  setup: AgentSetup,
  instance: Instance,
  question: Question,
  watcher?: AttemptWatcher,
): Promise<Consultation> {
  checkCanAnswer(setup);
  const attempt = await executor.attempt({ ...setup, instance, question }, watcher);
  return { answers: attempt.answers ?? {}, attempt };
}

/** Charges each call as it is made, since several questions are open at once, and a turn that fails has cost money too. */
export function chargedTo(allowance: Allowance): AttemptWatcher {
  const charged = new Map<string | undefined, number>();
  return {
    onProgress({ turn, effort: { costUsd } }) {
      allowance.spend(costUsd === null ? null : costUsd - (charged.get(turn) ?? 0));
      charged.set(turn, costUsd ?? 0);
    },
    runIsSpent: () => allowance.left === 0,
  };
}
