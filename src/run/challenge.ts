import path from 'node:path';
import type { AgentSetup, Attempt } from '../attempt/job.ts';
import { InfrastructureError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import { isKept, type Verification } from '../instance/verification.ts';
import { mapLimited } from '../jobs/batch.ts';
import type { Executor } from '../jobs/executor.ts';
import { writeAtomically, writeJson } from '../store/files.ts';
import { saveVerification } from '../verify/stored.ts';
import { PROOFS, proofOf, solvesEveryTime, type Try, withTries } from '../verify/tries.ts';
import { agentName, checkHasTask } from './agent-plan.ts';

export interface ChallengeOptions extends AgentSetup {
  onNotice?: ((text: string) => void) | undefined;
}

export interface Challenged {
  verification: Verification;
  /** Tries that the machine or a provider spoiled. They say nothing, and are not recorded. */
  errors: string[];
}

/**
 * Lets an agent try to solve a kept instance in each repository alone, with the hidden tests in view.
 * If it does, the verdict becomes `single-repo`, and its patch is stored in the instance as the proof.
 */
export async function challenge(
  instance: Instance,
  verification: Verification,
  executor: Executor,
  { onNotice, ...setup }: ChallengeOptions,
): Promise<Challenged> {
  if (!isKept(verification.verdict) || instance.manifest.kind !== 'coordinated') return { verification, errors: [] };
  checkHasTask([instance], setup.agent);
  const agent = [agentName(setup.agent), ...(setup.model ? [setup.model] : [])].join(' with ');
  // A repository that the reference leaves alone can hold a workaround too.
  const repos = Object.entries(instance.manifest.repos).filter(([, { access }]) => access === 'readwrite');
  const errors: string[] = [];

  const outcomes = await mapLimited(repos, executor.concurrency, async ([repo]): Promise<Try[]> => {
    try {
      const attempt = await executor.attempt({ ...setup, instance, focus: { mode: 'challenge', repo } });
      const solved = await solvesEveryTime(instance, verification, attempt.patches, executor);
      const { stopReason, costUsd } = attempt.effort;
      const facts = [stopReason, ...(costUsd === null ? [] : [`$${costUsd.toFixed(2)}`])].join(', ');
      onNotice?.(`${instance.id}: ${agent} ${solved ? 'solved' : 'did not solve'} it in ${repo} alone (${facts}).`);
      return [{ repo, agent, solved, ...(solved && { proof: await keepProof(instance, repo, attempt) }) }];
    } catch (error) {
      if (!(error instanceof InfrastructureError)) throw error;
      errors.push(`the challenge in ${repo} could not be run: ${error.message}`);
      return [];
    }
  });
  const challenged = withTries(verification, outcomes.flat());
  await saveVerification(instance, challenged, onNotice);
  return { verification: challenged, errors };
}

async function keepProof({ dir }: Instance, repo: string, { patches, trajectory }: Attempt): Promise<string> {
  const proof = proofOf(repo);
  await writeAtomically(path.join(dir, proof), patches[repo] ?? '');
  if (trajectory) await writeJson(path.join(dir, PROOFS, `${repo}.trajectory.json`), trajectory);
  return proof;
}
